"""The course as a book: run each lesson's solution, make a page of it, and hand those to Sphinx."""
