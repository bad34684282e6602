"""The text formats with a syntax of their own."""
