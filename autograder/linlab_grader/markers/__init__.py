"""Written answers out to markers, and their marks back."""
