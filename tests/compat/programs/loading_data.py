import difflib
import os

import numpy as np
import torch
from support_programs import values
from torch.utils import data


class Records(data.Dataset):
    def __len__(self):
        return 7

    def __getitem__(self, index):
        if index >= 7:
            raise IndexError(index)
        image = torch.from_numpy(np.full((2, 2), index, "float32")) * 3
        return {
            "pair": difflib.Match(image, index, 0),
            "more": (index / 2, np.int32(index), f"n{index}", [index > 2, np.ones(2)]),
        }


class Shards(data.IterableDataset):
    def __iter__(self):
        info = data.get_worker_info()
        return iter(range(9)[info.id :: info.num_workers] if info else range(9))


def check_batches_with_and_without_workers():
    return [list(data.DataLoader(Records(), 3, num_workers=count, drop_last=bool(count))) for count in (0, 2)]


def check_a_stream_is_shared_among_workers():
    loader = data.DataLoader(Shards(), 2, num_workers=2, persistent_workers=True)
    return list(loader), list(loader), list(data.DataLoader(Shards(), None))


def check_workers_are_processes_with_seeds_of_their_own():
    class Draws(Records):
        def __getitem__(self, index):
            return os.getpid(), np.random.randint(10**9), torch.rand(1).item(), os.environ["NUMBER"]

    def start(number):
        os.environ["NUMBER"] = str(number)

    loader = data.DataLoader(Draws(), None, num_workers=2, worker_init_fn=start)
    pids, *draws, numbers = zip(*loader, *loader, strict=True)
    return len({os.getpid(), *pids}), [len(set(column)) for column in draws], numbers


def check_a_workers_error_raises_here():
    list(data.DataLoader(Records(), sampler=[1, 9], num_workers=1))


def check_shuffling_follows_the_seed():
    def order(seed):
        torch.manual_seed(seed)
        loader = data.DataLoader(range(40), 8, shuffle=True)
        return [torch.cat(list(loader)).tolist() for _ in range(2)]

    first, second = order(0)
    return sorted(first), first == second, [first, second] == order(0), first == order(1)[0]


def check_datasets_combine_and_split():
    rows = data.TensorDataset(values(5, 2), torch.arange(5))
    both = rows + data.Subset(rows, [4, 0])
    parts = data.random_split(both, [0.5, 0.3, 0.2], torch.Generator().manual_seed(1))
    covered = sorted(index for part in parts for index in part.indices)
    return both[5], both[-1], list(map(len, parts)), covered, len(data.DataLoader(both, 2))


def check_samplers():
    weighted = list(data.WeightedRandomSampler([0, 1, 0, 5], 50))
    spread = [list(data.DistributedSampler(range(7), 3, rank, shuffle=False)) for rank in range(3)]
    batches = data.BatchSampler(data.SequentialSampler(range(5)), 2, False)
    longer = sorted(data.RandomSampler(range(3), num_samples=6))
    return sorted(set(weighted)), spread, list(batches), longer, sorted(data.SubsetRandomSampler([7, 3]))


def check_a_sampler_with_shuffle_raises():
    data.DataLoader(range(3), shuffle=True, sampler=[0])
