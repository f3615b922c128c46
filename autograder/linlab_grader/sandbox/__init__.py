"""Start confined kernels, watch them, and run notebooks in them."""
