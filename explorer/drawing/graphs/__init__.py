"""Pictures of factor graphs and networks."""
