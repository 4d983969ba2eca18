"""Carries gradients back over a conversion.

A crossing is one operation in the destination's graph. Its backward step runs the source framework's
backward pass. Where the source's graph itself came from the destination (A to B to A), the tensors that left
A become real inputs of the operation, and their gradients are returned to A's engine, not sent by a second
backward pass. So A sees one connected graph: it orders skip connections itself, visits each of its nodes
once, and can differentiate towards chosen tensors.
"""

from collections.abc import Iterable, Sequence

from .backends.base import Backend, Gradients, Role
from .devices import Device
from .frameworks import Tensor
from .transfer import transfer


def cross(
    tensors: Sequence[Tensor], source: Backend, destination: Backend, device: Device | None, role: Role
) -> list[Tensor]:
    """Converts tensors that require a gradient, in one operation, so a shared ancestor is visited once."""
    with source.gradient_mode(True), destination.gradient_mode(True):
        # Neither framework can see the other's in-place writes, so the result shares only with a snapshot.
        snapshots = [source.snapshot(tensor) for tensor in tensors]
        values = [transfer(each, source, destination, device, may_share=True) for each in snapshots]
        return destination.link(values, Crossing(snapshots, source, destination, role))


class Crossing:
    def __init__(self, tensors: list[Tensor], source: Backend, destination: Backend, role: Role) -> None:
        self._tensors = tensors
        self._source = source
        self._destination = destination
        self.role = role
        self._earlier = [] if role is Role.WRAPPED_ARGUMENTS else source.crossings_behind(tensors)
        self._departures = _ancestry(self._earlier, stop_at=destination)
        self.inputs = [tensor for departure in self._departures for tensor in departure._tensors]
        # Set by later crossings while they run. Not per thread: PyTorch runs CUDA nodes in its own threads.
        self._collectors: list[Gradients] = []
        self._zeros_expected = 0

    def backward(self, cotangents: Gradients) -> Gradients:
        """Takes the gradients of the converted tensors, and gives those of `inputs`."""
        if self._collectors:
            self._collect(self._to_source(cotangents), self._collectors[-1])
        elif not self._has_nothing_to_carry(cotangents):
            return self._run_source_backward(self._to_source(cotangents))
        # Zeros, as a hook further up would be handed None.
        return [self._destination.zeros_like(tensor) for tensor in self.inputs]

    def _has_nothing_to_carry(self, cotangents: Gradients) -> bool:
        return self._zeros_expected > 0 and all(
            self._destination.is_zero(each) for each in cotangents if each is not None
        )

    def _to_source(self, cotangents: Gradients) -> Gradients:
        # Copied, since both engines add into gradient buffers in place.
        return [
            None
            if cotangent is None
            else transfer(
                cotangent,
                self._destination,
                self._source,
                self._source.device_of(tensor),
                may_share=False,
                shape=tuple(tensor.shape),
            )
            for cotangent, tensor in zip(cotangents, self._tensors, strict=True)
        ]

    @staticmethod
    def _collect(gradients: Gradients, totals: Gradients) -> None:
        for position, gradient in enumerate(gradients):
            if gradient is not None:
                total = totals[position]
                totals[position] = gradient if total is None else total + gradient

    def _run_source_backward(self, gradients: Gradients) -> Gradients:
        arrived = [pair for pair in zip(self._tensors, gradients, strict=True) if pair[1] is not None]
        collected: list[Gradients] = [[None] * len(departure._tensors) for departure in self._departures]
        # The source's engine runs on past a departure, with zeros. Following them would cost 2**depth.
        beyond = _ancestry(earlier for departure in self._departures for earlier in departure._earlier)
        for departure, totals in zip(self._departures, collected, strict=True):
            departure._collectors.append(totals)
        for crossing in beyond:
            crossing._zeros_expected += 1
        try:
            if arrived:
                self._source.backward([pair[0] for pair in arrived], [pair[1] for pair in arrived], self.role)
        finally:
            for departure in self._departures:
                departure._collectors.pop()
            for crossing in beyond:
                crossing._zeros_expected -= 1
        return [gradient for totals in collected for gradient in totals]


def _ancestry(start: Iterable[Crossing], stop_at: Backend | None = None) -> list[Crossing]:
    """`start` and all crossings before it; or, with `stop_at`, just the nearest that left that framework."""
    seen: dict[Crossing, None] = {}
    waiting = list(start)
    while waiting:
        crossing = waiting.pop()
        if crossing not in seen:
            seen[crossing] = None
            if crossing._source is not stop_at:
                waiting += crossing._earlier
    return [crossing for crossing in seen if stop_at is None or crossing._source is stop_at]
