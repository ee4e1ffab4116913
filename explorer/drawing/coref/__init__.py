"""The pictures of coreference and entity linking: a document, and one decision about it."""
