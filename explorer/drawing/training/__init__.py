"""Pictures of learning."""
