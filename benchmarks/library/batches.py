"""What both spellings of each model train on."""

import sys

import numpy as np

WIDTH, HEADS, LENGTH = 768, 12, 512
# Without MKL, Jittor takes a minute for a step of the larger batches.
COUNT, SIDE, TEXTS = (2, 112, 1) if "jittor" in sys.modules else (4, 224, 2)
_random = np.random.default_rng(0)
IMAGES = _random.standard_normal((COUNT, 3, SIDE, SIDE), "float32")
LABELS = _random.integers(1000, size=COUNT)
TOKENS = _random.standard_normal((TEXTS, LENGTH, WIDTH), "float32")
FUTURE = np.triu(np.full((LENGTH, LENGTH), -1e9, "float32"), 1)
