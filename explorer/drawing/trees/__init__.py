"""Pictures of dependency trees, and of the algorithms that find them."""
