"""Get an assignment to students: verify it, release it, and pack a handout."""
