"""What both spellings of each model train on."""

import numpy as np

WIDTH, HEADS, LENGTH = 768, 12, 512
_random = np.random.default_rng(0)
IMAGES = _random.standard_normal((4, 3, 224, 224), "float32")
LABELS = _random.integers(1000, size=4)
TOKENS = _random.standard_normal((2, LENGTH, WIDTH), "float32")
FUTURE = np.triu(np.full((LENGTH, LENGTH), -1e9, "float32"), 1)
