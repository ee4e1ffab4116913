"""Each task joins a reader, a model, its decoders and a metric."""
