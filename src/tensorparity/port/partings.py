"""What `check_port` reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from tensorparity.core.text import short_line, some_of
from tensorparity.core.values import Array

SUMMARY_LINES = 40
# Worst first. What is wrong in the forward pass also spoils all that follows it.
_HARM = (
    *("activation", "tie", "training", "gradient", "buffer", "eval"),
    *("schedule", "update", "dropout", "setting", "free run"),
)


@dataclass
class Parting:
    target: str
    step: int
    place: str
    detail: str
    gap: float | None = None
    noise: float | None = None
    known: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    line: str = ""  # of the port, as file:number
    kind: str = "activation"
    alike: list[str] = field(default_factory=list)  # further places with the same fault

    def __str__(self) -> str:
        size = [f"gap {self.gap:.2g}, rounding noise {self.noise:.2g}"] if self.gap is not None else []
        where = [f"see {short_line(self.line)}"] if self.line else []
        alike = [f"likewise: {some_of(self.alike)}"] if self.alike else []
        lines = "\n".join([self.detail, *size, *where, *self.advice, *alike]).replace("\n", "\n  ")
        return f"{self.target} parts at the {self.place}, in step {self.step}:\n  {lines}"


class Curve(NamedTuple):
    """One quantity, step by step."""

    name: str
    values: dict[str, Array]  # by target, the base first
    band: Array | None = None  # how far a port may lie from the base


@dataclass
class PortReport:
    base: str
    compared: dict[str, int]  # places, by target
    all_partings: list[Parting] = field(default_factory=list)  # in order of harm
    accepted: list[Parting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # what ran and could not be judged; it is no pass
    covered: list[str] = field(default_factory=list)
    not_covered: list[str] = field(default_factory=list)  # what was not asked for, or never is compared
    curves: list[Curve] = field(default_factory=list)
    costs: dict[str, tuple[float, int | None]] = field(default_factory=dict)  # a step's seconds and bytes

    @property
    def partings(self) -> list[Parting]:
        """The worst of each port."""
        worst = {parting.target: parting for parting in reversed(self.all_partings)}
        return [parting for parting in self.all_partings if worst[parting.target] is parting]

    @property
    def verdicts(self) -> list[str]:
        parted = {parting.target for parting in self.all_partings}
        doubt = ", but this is no pass" * bool(self.unchecked)
        excused: dict[tuple[str, str], dict[str, None]] = {}
        for parting in self.accepted:
            excused.setdefault((parting.target, ", ".join(parting.known)), {})[parting.place] = None
        return [
            *(
                f"{t} agrees with {self.base} at {n} places{doubt}"
                for t, n in self.compared.items()
                if t not in parted
            ),
            *(f"accepted on {t}: {some_of(places)} ({known})" for (t, known), places in excused.items()),
        ]

    @property
    def cost_lines(self) -> list[str]:
        return [
            f"{target} {seconds * 1000:,.1f} ms" + (f" and {peak >> 20:,} MB" if peak else "")
            for target, (seconds, peak) in self.costs.items()
        ]

    def add(self, parting: Parting) -> None:
        self.all_partings.append(parting)
        self.all_partings.sort(key=lambda each: _HARM.index(each.kind))

    def __str__(self) -> str:
        doubts = [f"NOT CHECKED: {text}" for text in self.unchecked] + [f"note: {n}" for n in self.notes]
        ending = [
            *_at_most(6, self.verdicts),
            *_at_most(10, "\n".join(doubts).splitlines()),
            *[f"A step takes: {'; '.join(self.cost_lines)}."] * bool(self.costs),
            f"Covered: {'; '.join(self.covered) or 'nothing'}.",
            f"Not covered: {'; '.join(self.not_covered)}.",
        ]
        lines: list[str] = []
        first = self.partings
        waiting = [*first, *(parting for parting in self.all_partings if parting not in first)]
        room = SUMMARY_LINES - len(ending) - 1
        while waiting and len(lines) + len(text := str(waiting[0]).splitlines()[:room]) <= room:
            lines += text
            del waiting[0]
        more = [f"and {len(waiting)} more; --html lists them all"] * bool(waiting)
        return "\n".join([*lines, *more, *ending])


def mention(texts: list[str], text: str) -> None:
    texts += [text] * (text not in texts)


def _at_most(count: int, lines: list[str]) -> list[str]:
    return lines if len(lines) <= count else [*lines[: count - 1], f"and {len(lines) - count + 1} more lines"]
