"""The cases and known differences of a run."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tensorparity.adapters.targets import adapter_folder, frameworks
from tensorparity.case.loading import load_cases
from tensorparity.case.model import Case
from tensorparity.judge.known import Difference, Witness
from tensorparity.judge.known_files import load_known


class Catalogue:
    def __init__(
        self, root: Path, case_folders: Sequence[Path] = (), known_folders: Sequence[Path] = ()
    ) -> None:
        self.cases = load_cases(dict.fromkeys([(root / "cases").resolve(), *case_folders]))
        # Every adapter's witnesses run on every target, so a cell does not depend on the other targets.
        shipped = [adapter_folder(name) / "known" for name in frameworks()]
        folders = dict.fromkeys([*filter(Path.is_dir, shipped), *known_folders])
        self.known = load_known(folders, self.cases, frameworks())
        self.witnesses: dict[tuple[str, str], list[tuple[Difference, Witness]]] = defaultdict(list)
        for difference in self.known:
            for witness in difference.witnesses:
                self.witnesses[witness.case, witness.dtype].append((difference, witness))

    def items(self, group: str, *, all_dtypes: bool, shard: tuple[int, int] | None) -> list[tuple[Case, str]]:
        return [
            (case, dtype)
            for case in self.cases.values()
            if ("round_trip" if case.guest else case.kind) == group and _in_shard(case, shard)
            for dtype in (case.dtypes if all_dtypes else case.dtypes[:1])
        ]


def _in_shard(case: Case, shard: tuple[int, int] | None) -> bool:
    """A function and its methods stay together, because they share their kernels."""
    return shard is None or zlib.crc32((case.spelling_of or case.id).encode()) % shard[1] == shard[0] - 1
