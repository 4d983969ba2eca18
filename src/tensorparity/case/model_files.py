"""A whole model as a case. Its file is plain PyTorch, which is read as text and run only in workers."""

from __future__ import annotations

import ast
import functools
import re
import tokenize
from pathlib import Path

from tensorparity.case.model import TRAINED, Case
from tensorparity.case.source import extract
from tensorparity.core.errors import InputError

REQUIRED_FUNCTIONS = ("build", "make_batch", "train")


def load_model(path: Path) -> Case:
    if not re.fullmatch(r"[\w-]+", path.stem):
        raise InputError(f"{path}: a model file's name may hold only letters, digits, _ and -")
    try:
        with tokenize.open(path) as file:
            text = file.read()
        defined = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{path}:{getattr(error, 'lineno', 0) or 1}: {getattr(error, 'msg', error)}"
        ) from None
    if missing := [f"{name}()" for name in REQUIRED_FUNCTIONS if name not in defined]:
        raise InputError(f"{path}: a model file must define {' and '.join(missing)}")
    return model_case(path.stem, text, f"{path}:1")


def model_case(name: str, text: str, location: str) -> Case:
    api = f"tensorparity.models.{name}"  # not one of PyTorch's, so no total of APIs counts it
    entry = "def case(seed, nudge=0):\n    return train_and_record(torch, MODEL, seed, nudge)\n"
    return Case(
        id=f"model-{name}",
        api=api,
        function_api=api,
        family="models",
        location=location,
        kind="model",
        text=text,
        source=f"{_training_run()}\n\nMODEL = {text!r}\n\n\n{entry}",
        structures=({"seed": 0},),
        invalid=(),
        dtypes=("float32",),
        classes=("ordinary",),
        reference=None,
        result_dtype=(None,),
        tolerance=TRAINED,
        gradient=None,
    )


@functools.cache
def _training_run() -> str:
    return extract(Path(__file__).with_name("training_run.py"), ["train_and_record"])
