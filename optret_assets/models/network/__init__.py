"""The feed-forward network, in PyTorch."""
