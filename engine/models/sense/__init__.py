"""Word senses from embeddings."""
