"""The identity sampler gives the same batches through each framework's own data loader."""

import numpy as np

from tensorparity import EXACT, scenario
from tensorparity.sampler import RandomIdentitySampler


def market_like():
    """751 identities and 12,936 items, as in Market-1501's training set. An image holds its own index."""
    return [
        (np.array([index], "float32"), index * index % 1009 % 751 if index >= 751 else index, index % 6)
        for index in range(12936)
    ]


def sampled_batches():
    sampler, epochs = RandomIdentitySampler(market_like(), num_instances=4, seed=7), []
    for epoch in range(2):
        sampler.set_epoch(epoch)
        epochs.append(np.reshape(list(sampler)[: 93 * 32], (93, 32, 1)))
    return np.concatenate(epochs)


@scenario(
    "torch.utils.data.DataLoader",
    sampled_batches,
    dtype="numpy.float64",
    tolerance=EXACT,
    workers=0,
    also=[dict(workers=2)],
)
def loader_follows_the_identity_sampler(torch, workers):
    data = market_like()
    sampler = RandomIdentitySampler(data, num_instances=4, seed=7)
    loader = torch.utils.data.DataLoader(
        data, batch_size=32, sampler=sampler, drop_last=True, num_workers=workers
    )
    batches = []
    for epoch in range(2):
        sampler.set_epoch(epoch)
        batches += [images.tolist() for images, _, _ in loader]
    return np.array(batches)
