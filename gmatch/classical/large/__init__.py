"""Node maps between graphs too large to search."""
