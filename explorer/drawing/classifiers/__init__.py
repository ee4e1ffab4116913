"""Pictures of models that choose one answer from a list: a surname's language, a word's sense."""
