"""Speed marks: time answers on a GPU, in the same confined kernels as all other grading."""
