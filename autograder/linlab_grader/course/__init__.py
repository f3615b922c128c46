"""A course folder: its paths, its settings, its late rule and its lock."""
