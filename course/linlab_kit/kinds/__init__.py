"""The kinds of answer. Each turns a student's work into a function from a case to plain data."""
