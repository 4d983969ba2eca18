"""The cases and known differences of a run."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tensorparity.adapters.targets import adapter_folder, frameworks
from tensorparity.case.loading import load_cases
from tensorparity.case.model import Case
from tensorparity.errors import InputError, unknown
from tensorparity.judge.known import Difference, Witness
from tensorparity.judge.known_files import known_files, load_known
from tensorparity.suite.settings import Settings


class Catalogue:
    def __init__(
        self, root: Path, case_folders: Sequence[Path] = (), known_folders: Sequence[Path] = ()
    ) -> None:
        self.cases = load_cases(dict.fromkeys([(root / "cases").resolve(), *case_folders]))
        for folder in known_folders:
            if not known_files(folder):
                raise InputError(f"--known: {folder} holds no .toml file; folders within it are not read")
        # Every adapter's witnesses run on every target, so a cell does not depend on the other targets.
        shipped = [adapter_folder(name) / "known" for name in frameworks()]
        folders = dict.fromkeys([*filter(Path.is_dir, shipped), *known_folders])
        self.known = load_known(folders, self.cases, frameworks())
        self.witnesses: dict[tuple[str, str], list[tuple[Difference, Witness]]] = defaultdict(list)
        for difference in self.known:
            for witness in difference.witnesses:
                self.witnesses[witness.case, witness.dtype].append((difference, witness))

    def items(self, settings: Settings) -> list[tuple[Case, str]]:
        """The cases and dtypes that the options select."""
        families = {case.family for case in self.cases.values()}
        for family in set(settings.families) - families:
            raise InputError(f"--family: {unknown('family', family, families)}")
        return [
            (case, dtype)
            for case in self.cases.values()
            if case.family in (settings.families or families) and _in_shard(case, settings.shard)
            for dtype in (case.dtypes if settings.profile.sweeps else case.dtypes[:1])
        ]


def _in_shard(case: Case, shard: tuple[int, int] | None) -> bool:
    """A function and its methods stay together, because they share their kernels."""
    return shard is None or zlib.crc32((case.spelling_of or case.id).encode()) % shard[1] == shard[0] - 1
