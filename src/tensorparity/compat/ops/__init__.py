"""The functions of `torch`, `linalg`, `fft` and `special`, and the methods of a tensor."""
