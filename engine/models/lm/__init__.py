"""A recurrent language model of characters or words."""
