"""This course's own comparison rules. A handout carries only those that its lesson uses."""
