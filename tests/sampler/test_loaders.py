"""The lines in docs/sampler.md, run in each framework's own loader on data shaped like Market-1501."""

import random

import numpy as np
import pytest
from bridge.isolation import call, python_blocks

from tensorparity.sampler import RandomIdentitySampler

FRAMEWORKS = ["torch", "paddle", "jittor"]


def market():
    """751 identities and 12,936 items, some identities with fewer than 4. An image holds its own index."""
    generator = random.Random(0)
    identities = [
        *range(751),
        *range(751),
        *(20 + int(generator.random() * 731) for _ in range(12936 - 1502)),
    ]
    return [(np.full(2, index, "float32"), identity, index % 6) for index, identity in enumerate(identities)]


def run_documented_lines(framework, workers):
    """Returns the indices and the identities in each batch."""
    setup, *loaders = python_blocks("sampler.md")
    (lines,) = [block for block in loaders if f"import {framework}" in block]
    names = {}
    exec(setup, names)
    batches = []
    names.update(
        data=market(),
        sampler=RandomIdentitySampler(market(), 4, seed=7),
        workers=workers,
        train=lambda images, identities: batches.append([images.numpy()[:, 0].tolist(), identities.tolist()]),
    )
    exec(lines, names)
    if framework == "jittor":
        names["loader"].reset()
    return batches


def count_identities(framework):
    module = __import__(framework)
    tensor = module.array if framework == "jittor" else module.tensor
    data = [(None, tensor(index % 3), 0) for index in range(40)]
    if framework == "jittor":  # its datasets count and iterate in batches

        class Items(module.dataset.Dataset):
            def __getitem__(self, index):
                return None, index, 0

        assert len(RandomIdentitySampler(Items().set_attrs(total_len=40), 1)) == 40
    return len(RandomIdentitySampler(data, 1))


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_every_loader_gives_the_samplers_batches(framework, workers):
    data = market()
    assert (len(data), len({identity for _, identity, _ in data})) == (12936, 751)
    sampler, expected = RandomIdentitySampler(data, 4, seed=7), []
    for epoch in range(3):
        sampler.set_epoch(epoch)
        indices = list(sampler)
        assert len(indices) == 3004
        expected += [indices[start : start + 32] for start in range(0, 93 * 32, 32)]

    batches = call([framework], run_documented_lines, framework=framework, workers=workers)

    assert [indices for indices, _ in batches] == expected
    for _, identities in batches:
        runs = np.reshape(identities, (8, 4))
        assert (runs == runs[:, :1]).all()
        assert len(set(identities)) == 8


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_identities_may_be_tensors(framework):
    assert call([framework], count_identities, framework=framework) == 3


def run_page(framework):
    setup, *loaders = python_blocks("sampler.md")
    names = {}
    exec(setup + "".join(block for block in loaders if f"import {framework}" in block), names)
    return names["epoch"], list(names["images"].shape)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_page_runs_as_written(framework):
    assert call([framework], run_page, framework=framework) == [2, [32, 3, 8, 4]]
