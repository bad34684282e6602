"""Graph edit distance and graph matching."""
