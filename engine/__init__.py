"""The decodelab engine: models, inference and learning, with no screen."""
