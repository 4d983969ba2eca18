"""The cases and known differences of a run."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tensorparity.case.case_files import load_cases
from tensorparity.case.model import Case, Computation
from tensorparity.core.errors import InputError
from tensorparity.engine.targets import adapter_folder, frameworks
from tensorparity.judge.known import Effect, KnownDifference, Witness
from tensorparity.judge.known_files import known_files, load_known


class Catalogue:
    def __init__(
        self, root: Path, case_folders: Sequence[Path] = (), known_folders: Sequence[Path] = ()
    ) -> None:
        self.cases = load_cases(dict.fromkeys([(root / "cases").resolve(), *case_folders]))
        self._own_folder = f"{(root / 'cases').resolve()}{os.sep}"
        for folder in known_folders:
            if not known_files(folder):
                raise InputError(f"--known: {folder} holds no .toml file; folders within it are not read")
        # Every adapter's witnesses run on every target, so a cell does not depend on the other targets.
        shipped = [adapter_folder(name) / "known" for name in frameworks()]
        folders = dict.fromkeys([*filter(Path.is_dir, shipped), *known_folders])
        self.known = load_known(folders, self.cases, frameworks())
        self.witnesses: dict[tuple[str, str], list[tuple[KnownDifference, Witness]]] = defaultdict(list)
        for known in self.known.values():
            for witness in known.witnesses:
                self.witnesses[witness.case, witness.dtype].append((known, witness))
        # An effect that covers every API comes last, so that the more specific cause gets the credit.
        effects = [(known, effect) for known in self.known.values() for effect in known.effects]
        self._effects = sorted(effects, key=lambda pair: pair[0].effects[0].is_general)
        self.effects_naming = functools.lru_cache(maxsize=16)(self._effects_naming)

    def is_shipped(self, case: Case) -> bool:
        return case.location.startswith(self._own_folder)

    def _effects_naming(self, computation: Computation) -> list[tuple[KnownDifference, Effect]]:
        named = (computation, *computation.parts)
        return [(known, effect) for known, effect in self._effects if any(map(effect.names, named))]
