"""The method "align": node maps between graphs too large to search."""
