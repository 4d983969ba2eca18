"""The Jinja environment of every page."""

from __future__ import annotations

import functools
from pathlib import Path

import jinja2

from tensorparity.core.text import counted, some_of
from tensorparity.report.file_names import api_page, cause_page
from tensorparity.report.highlighting import highlight, prose
from tensorparity.results.record import SYMBOLS

ASSETS = Path(__file__).with_name("assets")


@functools.cache
def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tensorparity.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # A page that travels alone carries its style inside it.
    style = (ASSETS / "style.css").read_text(encoding="utf-8")
    environment.globals.update(symbols=SYMBOLS, api_page=api_page, cause_page=cause_page, style=style)
    environment.globals.update(counted=counted, some_of=some_of)
    environment.filters.update(highlight=highlight, prose=prose)
    return environment
