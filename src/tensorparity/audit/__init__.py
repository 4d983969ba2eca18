"""Records the calls of a PyTorch script, and replays them on other frameworks."""
