"""The `decodelab` command. A headless command never loads Textual."""
