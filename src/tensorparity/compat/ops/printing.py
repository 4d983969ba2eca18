"""A tensor as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.compat.core import dtypes
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.ops.reading import to_array

_PROFILES: dict[str, dict[str, Any]] = {
    "default": dict(precision=4, threshold=1000, edgeitems=3, linewidth=80),
    "short": dict(precision=2, threshold=1000, edgeitems=2, linewidth=80),
    "full": dict(precision=4, threshold=float("inf"), edgeitems=3, linewidth=80),
}
_options: dict[str, Any] = dict(_PROFILES["default"], sci_mode=None)
_OPENING = "tensor("


@export("set_printoptions")
def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    given = dict(precision=precision, threshold=threshold, edgeitems=edgeitems, linewidth=linewidth)
    _options.update(_PROFILES.get(profile or "", {}), sci_mode=sci_mode)
    _options.update({name: value for name, value in given.items() if value is not None})


def _notation(shown: Any) -> tuple[str, int]:
    """One format for all these real numbers, and its width."""
    if shown.dtype.kind != "f":
        return "{}", max(len(str(value)) for value in shown.ravel().tolist())
    telling = shown[np.isfinite(shown) & (shown != 0)].astype("float64")
    if not telling.size:
        return "{:#.0f}", 1
    least, largest, is_whole = abs(telling).min(), abs(telling).max(), (telling % 1 == 0).all()
    is_wide = largest > 1000 * least or largest > 1e8 or least < 1e-4
    if is_wide if _options["sci_mode"] is None else _options["sci_mode"]:
        template = f"{{:.{_options['precision']}e}}"
    else:
        template = "{:#.0f}" if is_whole else f"{{:.{_options['precision']}f}}"
    return template, max(len(template.format(value)) for value in telling.tolist())


def _body(array: Any) -> str:
    edge = _options["edgeitems"] if array.size > _options["threshold"] else array.size
    kept = [np.r_[:edge, size - edge : size] if size > 2 * edge else np.arange(size) for size in array.shape]
    shown = array[np.ix_(*kept)] if kept else array
    template, width = _notation(shown.real)
    imaginary, extra = _notation(shown.imag) if array.dtype.kind == "c" else ("", -1)

    def text(value: Any) -> str:
        real: str = template.format(value.real.item()).rjust(width)
        return real + (imaginary.replace(":", ":+").format(value.imag.item()) + "j" if imaginary else "")

    def nested(part: Any, depth: int) -> str:
        indent = " " * (len(_OPENING) + depth + 1)
        items = [text(item) if part.ndim == 1 else nested(item, depth + 1) for item in part]
        if array.shape[depth] > len(items):
            items.insert(edge, " ..." if part.ndim == 1 else "...")
        if part.ndim == 1:
            fit = max((_options["linewidth"] - len(indent) + 1) // (width + extra + 3), 1)
            items = [", ".join(items[start : start + fit]) for start in range(0, len(items), fit)]
        return "[" + ("," + "\n" * max(part.ndim - 1, 1) + indent).join(items) + "]"

    return nested(shown, 0) if array.ndim else text(shown[()])


def _notes(tensor: Tensor) -> list[str]:
    is_empty, default = 0 in tensor._shape, dtypes.get_default_dtype()
    evident = (default,) if is_empty else (default, default.to_complex(), dtypes.int64, dtypes.bool_)
    notes = {
        f"device='{tensor.device}'": tensor.is_cuda,
        f"size={tensor._shape}": is_empty and len(tensor._shape) > 1,
        f"dtype={tensor._dtype}": tensor._dtype not in evident,
        "requires_grad=True" if tensor.is_leaf else "grad_fn=<Backward>": tensor.requires_grad,
    }
    return [note for note, applies in notes.items() if applies]


@export("Tensor.__repr__")
def represented(self: Tensor) -> str:
    text = _OPENING + ("[]" if 0 in self._shape else _body(to_array(self)))
    for note in _notes(self):
        fits = len(text.rpartition("\n")[2]) + len(note) + 4 <= _options["linewidth"]
        text += (", " if fits else ",\n" + " " * len(_OPENING)) + note
    return ("Parameter containing:\n" if isinstance(self, Parameter) else "") + text + ")"


@export("Tensor.__format__")
def formatted(self: Tensor, format_spec: str) -> str:
    if self._shape or isinstance(self, Parameter):
        return object.__format__(self, format_spec)
    return format(self.item(), format_spec)
