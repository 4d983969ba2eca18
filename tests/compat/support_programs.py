"""What the programs share. Run as a script, it stores what each of their checks gives.

python support_programs.py RESULTS PROGRAM... [-k PART...]
"""

import pickle
import runpy
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import torch

_draws = [np.random.default_rng(0)]


def values(*shape):
    """Normal float32 values: others at each call, and the same on every framework."""
    return torch.tensor(_draws[0].standard_normal(shape).astype("float32"))


def gradients(result, *inputs):
    weights = np.cos(np.arange(result.numel()) + 0.5).reshape(tuple(result.shape))
    return torch.autograd.grad(result, inputs, torch.tensor(weights).to(result.dtype), allow_unused=True)


def plain(value):
    if isinstance(value, torch.Tensor):
        held = value.detach().float() if value.dtype == torch.bfloat16 else value.detach()
        held = held.resolve_conj().resolve_neg() if hasattr(held, "resolve_neg") else held
        return {"dtype": str(value.dtype), "shape": str(tuple(value.shape)), "values": np.array(held.numpy())}
    if isinstance(value, dict):
        return {"keys": str(list(value))} | {f"[{key!r}]": plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return {"length": len(value)} | {f"[{at}]": plain(item) for at, item in enumerate(value)}
    return value if value is None or isinstance(value, (int, float, complex, np.ndarray)) else str(value)


def outcome(check):
    _draws[0] = np.random.default_rng(0)
    try:
        return plain(check()), ""
    except Exception as error:
        return {"raises": type(error).__name__.lstrip("_")}, traceback.format_exc(limit=-6)


def main(results, *arguments):
    warnings.simplefilter("ignore")
    cut = arguments.index("-k") if "-k" in arguments else len(arguments)
    found = {}
    for path in map(Path, arguments[:cut]):
        for name, check in runpy.run_path(str(path), run_name=path.stem).items():
            if name.startswith("check_") and any(part in name for part in arguments[cut + 1 :] or [""]):
                found[path.stem, name] = outcome(check)
    Path(results).write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    sys.modules["support_programs"] = sys.modules["__main__"]
    main(*sys.argv[1:])
