"""The tensor, its views and its graph, and the table of PyTorch's names."""
