"""Graph files. Adding a format is a reader, and a row in the table in `reading.py`."""
