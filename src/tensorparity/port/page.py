"""A report as one HTML page, with its curves."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorparity.core.text import printable, short_line
from tensorparity.core.values import Array
from tensorparity.port.partings import Curve, PortReport
from tensorparity.report.templating import template

_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 410, 10, 190
_MOST_POINTS = 1000


def as_html(report: PortReport) -> str:
    charts = [chart for curve in report.curves for chart in _charts(curve, report.base)]
    return printable(template("port.html").render(report=report, charts=charts, short_line=short_line))


def _charts(curve: Curve, base: str) -> list[dict[str, Any]]:
    """A right port's line hides the base's, so a second chart shows how far apart they are."""
    own = curve.values[base]
    charts = [_chart(curve.name.capitalize(), curve.values, None)]
    if curve.band is not None:
        gaps = {
            name: np.abs(values - own[: len(values)]) for name, values in curve.values.items() if name != base
        }
        charts.append(_chart(f"{curve.name.capitalize()}: distance from {base}", gaps, curve.band))
    return charts


@np.errstate(all="ignore")
def _chart(title: str, series: dict[str, Array], band: Array | None) -> dict[str, Any]:
    scaled = np.log10 if band is not None else np.asarray
    every = scaled(np.concatenate([*series.values(), *([] if band is None else [band])]))
    finite = every[np.isfinite(every)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    if band is not None:
        low = np.floor(low)
        high = low + 2 * np.ceil((high - low) / 2)
    high = high if high > low else low + (abs(low) or 1)
    length = max(map(len, series.values()))

    def points(values: Array) -> str:
        steps = np.unique(np.linspace(0, len(values) - 1, _MOST_POINTS).astype(int))
        heights = np.clip((scaled(values[steps]) - low) / (high - low), 0, 1)
        across = _LEFT + (_RIGHT - _LEFT) * steps / max(length - 1, 1)
        pairs = zip(across, _BOTTOM - (_BOTTOM - _TOP) * heights, strict=True)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs if np.isfinite(y))

    levels = zip((_BOTTOM, (_BOTTOM + _TOP) / 2, _TOP), np.linspace(low, high, 3), strict=True)
    return {
        "title": title,
        "lines": [
            (name, number + (band is not None), points(v)) for number, (name, v) in enumerate(series.items())
        ],
        "band": band is not None and f"{_LEFT},{_BOTTOM} {points(band)} {_RIGHT},{_BOTTOM}",
        "ticks": [(y, f"{level:.3g}" if band is None else f"{10**level:.0e}") for y, level in levels],
        "length": length,
        "frame": (_LEFT, _RIGHT, _BOTTOM),
    }
