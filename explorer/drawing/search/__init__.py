"""Pictures of the general searches, for any kind of scores."""
