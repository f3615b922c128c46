"""Grade a whole class, on this machine or on a cluster, and store the results."""
