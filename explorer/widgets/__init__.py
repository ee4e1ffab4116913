"""The Textual widgets that screens are made of."""
