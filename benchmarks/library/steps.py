"""The CPU time and the memory of one model's training step, written natively or in PyTorch's words."""

import importlib
import json
import resource
import sys
import time

framework, model, side = sys.argv[1:]
models = importlib.import_module(f"in_{framework if side == 'native' else 'pytorch'}")


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


before, step, times = peak_megabytes(), getattr(models, model)(), []
while len(times) < 3 or sum(times[1:]) < 8:
    start = time.process_time()
    step()
    times.append(time.process_time() - start)
print(json.dumps({"s": min(times[1:]), "MB": peak_megabytes() - before}))
