"""The simulated class that `linlab demo` grades."""
