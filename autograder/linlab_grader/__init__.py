"""The judge, the runner, the gradebook and the command line."""
