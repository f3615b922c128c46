"""Read what a student handed in, and rebuild it on the instructor's master."""
