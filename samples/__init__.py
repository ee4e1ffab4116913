"""Small inputs written for decodelab."""
