"""Builds and fine-tunes encoders. The only package that imports PyTorch (the `train` extra)."""
