"""How close a prediction is to the right answer."""
