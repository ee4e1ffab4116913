"""Pure functions from a step to styled text. Nothing here loads Textual."""
