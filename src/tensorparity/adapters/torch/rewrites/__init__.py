"""What to write in place of a PyTorch call. One file for each family of cases."""
