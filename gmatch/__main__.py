"""`python -m gmatch` is the `gmatch` command."""

from gmatch.cli.commands import main

if __name__ == "__main__":
    main(prog_name="gmatch")
