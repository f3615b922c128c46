"""The lectures' recipe as parts that combine: basis, loss, penalty and optimiser."""
