"""The XML formats."""
