"""Quick bounds and embeddings for searching a library, read straight from its byte records."""
