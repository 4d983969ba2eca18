"""Does `check_port` catch and locate wrong ports, and pass right ones?

python -m benchmarks.ports [--seeds 10] [--only WORD] [--show]
"""

import argparse
import sys
import tempfile
import time

import psutil

from benchmarks.ports.catalogue import RIGHT, WRONG
from tensorparity.port.hosts import sharing_workers


def cpu_seconds():
    ours = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (ours, *ours.children(recursive=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="for each right port")
    parser.add_argument("--only", action="append", metavar="WORD", help="ports with this in their name")
    parser.add_argument("--right-only", action="store_true")
    parser.add_argument("--show", action="store_true", help="print every report")
    options = parser.parse_args()

    def chosen(ports):
        return {name: port for name, port in ports.items() if any(w in name for w in options.only or [""])}

    def judge(name, reports, verdicts, started):
        print(
            f"{sum(verdicts):2} of {len(verdicts):2}  {time.monotonic() - started:5.1f} s  {name}", flush=True
        )
        for report in [r for r, good in zip(reports, verdicts, strict=True) if options.show or not good][:2]:
            print(report, end="\n\n", flush=True)
        return verdicts

    located, passed = [], []
    with sharing_workers(), tempfile.TemporaryDirectory() as folder:
        for name, port in {} if options.right_only else chosen(WRONG).items():
            started, report = time.monotonic(), port.check(folder)
            located += judge(f"wrong: {name}", [report], [port.is_located(report)], started)
        for name, port in chosen(RIGHT).items() if options.seeds else ():
            started, reports = time.monotonic(), [port.check(folder, seed) for seed in range(options.seeds)]
            passed += judge(
                f"right: {name}", reports, [not (r.partings or r.unchecked) for r in reports], started
            )
        seconds = cpu_seconds()
    print(f"{sum(located)} of {len(located)} wrong ports are caught and located.")
    print(f"{sum(passed)} of {len(passed)} checks of right ports pass. All took {seconds:.0f} CPU s.")
    return 0 if all(located + passed) else 1


if __name__ == "__main__":
    sys.exit(main())
