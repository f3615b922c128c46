"""Grade on a Dask cluster, through the same code as on one machine.

`connection` and `on_worker` do not import nbgrader, so workers warm up while we load it.
"""
