"""Linear regression, one topic a module."""
