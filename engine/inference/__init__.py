"""From scores to structures. Nothing here knows of features or files."""
