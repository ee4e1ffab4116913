"""A lab turns a saved state into stories to step through. Nothing here loads Textual."""
