"""Coreference: propose and filter mentions, then rank the antecedents of each."""
