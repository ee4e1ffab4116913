"""Pictures of label sequences."""
