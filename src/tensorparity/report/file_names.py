"""The names of a report's files. Any text gives a name that stays inside its folder."""

from __future__ import annotations

import hashlib
import re

from tensorparity.results.record import Cell, ItemRecord

REPRO_FOLDER = "repro"


def repro_path(item: ItemRecord, cell: Cell, number: int) -> str:
    finding = cell["findings"][number]
    name = "-".join([item["case"][:80], cell["target"], item["dtype"], finding["aspect"], finding["inputs"]])
    digest = _digest(f"{item['case']} {name} {number}")
    return f"{REPRO_FOLDER}/{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:200].lstrip('-')}-{digest}.py"


def api_page(api: str) -> str:
    return _page("api", api, r"[^\w.]+", api.rpartition(".")[2])


def cause_page(cause: str) -> str:
    return _page("cause", cause, r"[^\w.-]+", cause)


def _page(folder: str, name: str, unfit: str, lower_part: str) -> str:
    """Stable, so that a bookmark survives the next run."""
    plain = re.sub(unfit, "_", name, flags=re.ASCII)[:150].lstrip(".")
    needs_digest = plain != name or not lower_part.islower()
    return f"{folder}/{plain}-{_digest(name)}.html" if needs_digest else f"{folder}/{plain}.html"


def _digest(text: str) -> str:
    """Tells apart names that differ only in case, or in what a file name cannot hold."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
