"""From inputs to scores."""
