"""The `gmatch` command."""
