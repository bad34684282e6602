"""Graph files. Adding a format is a reader, and a row in `table.py`."""
