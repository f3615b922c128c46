"""The lessons' figures, a module for each lesson, all drawn through `canvas`."""
