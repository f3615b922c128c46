"""Fits that do more than return (w, b), or that are built from many least-squares fits."""
