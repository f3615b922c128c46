"""For someone who studies alone. Nothing here writes to the course, which may be read-only."""
