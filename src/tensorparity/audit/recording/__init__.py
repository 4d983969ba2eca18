"""What runs inside the audited process. It needs only PyTorch and NumPy."""
