"""What `check_port` reports."""

from __future__ import annotations

from dataclasses import dataclass, field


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

    def __str__(self) -> str:
        size = [f"gap {self.gap:.2g}, rounding noise {self.noise:.2g}"] if self.gap is not None else []
        lines = "\n".join([self.detail, *size, *self.advice]).replace("\n", "\n  ")
        return f"{self.target} parts at the {self.place}, in step {self.step}:\n  {lines}"


@dataclass
class PortReport:
    base: str
    compared: dict[str, int]  # places, by target
    partings: list[Parting] = field(default_factory=list)  # the first of each port
    accepted: list[Parting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes += [text] * (text not in self.notes)

    def __str__(self) -> str:
        parted = {parting.target for parting in self.partings}
        lines = [
            f"{t} agrees with {self.base} at {n} places" for t, n in self.compared.items() if t not in parted
        ]
        excused = dict.fromkeys(
            f"accepted on {p.target}: {p.place} ({', '.join(p.known)})" for p in self.accepted
        )
        return "\n".join([*map(str, self.partings), *lines, *excused, *(f"note: {n}" for n in self.notes)])
