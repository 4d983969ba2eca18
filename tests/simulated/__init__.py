"""PyTorch on a second device that is really the CPU. It shows placement, and not CUDA's numbers."""

from dataclasses import replace

from tensorparity.adapters import torch

ADAPTER = replace(torch.ADAPTER, package=__name__, like="torch", confirmed=())
