"""Entity linking: which entry of a knowledge base an entity is, if any."""
