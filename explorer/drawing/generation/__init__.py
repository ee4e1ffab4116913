"""The pictures of text being generated."""
