"""What runs inside a worker, beside the user's model. It needs only NumPy and that framework."""
