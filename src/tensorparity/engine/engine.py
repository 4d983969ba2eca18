"""The one way to run and judge a computation, which the suite, `audit` and `check_port` all take."""

from __future__ import annotations

from tensorparity.case.model import Computation
from tensorparity.engine import programs
from tensorparity.engine.catalogue import Catalogue
from tensorparity.engine.targets import Target
from tensorparity.engine.trial import Trial
from tensorparity.engine.workers import Workers
from tensorparity.judge.explainer import Explainer
from tensorparity.judge.known import Circumstances
from tensorparity.judge.oracle import Oracle
from tensorparity.worker.supervisor import Unavailable


class Engine:
    """Each method raises Unavailable if the worker that it needs cannot start."""

    def __init__(self, catalogue: Catalogue, pytorch: Target, workers: Workers) -> None:
        """`pytorch` sets the standard, where a reference does not."""
        self.catalogue, self.pytorch, self.workers = catalogue, pytorch, workers

    def oracle(self, computation: Computation) -> Oracle:
        return Oracle(self.workers.get(self.pytorch).run, programs.as_written(computation))

    def trial(self, computation: Computation, dtype: str, target: Target, guest: str | None = None) -> Trial:
        effects = self.catalogue.effects_naming(computation)
        explainer = Explainer(effects, computation, dtype, self.circumstances(target, guest))
        return Trial(computation, dtype, target, self.workers.get(target, guest), explainer)

    def circumstances(self, target: Target, guest: str | None = None) -> Circumstances:
        facts = self.workers.get(target, guest).facts
        try:
            pytorch = self.workers.get(self.pytorch).facts["version"]
        except Unavailable:
            pytorch = self.pytorch.adapter.pinned
        return Circumstances(target.lineage, target.kind, facts, pytorch)

    def close(self) -> None:
        self.workers.stop()
