"""The edit distance as a loss on predicted graphs."""
