"""Finds an API by what people type, in any dialect. assets/search.js does the same on the site."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from tensorparity.report.parameters import native_name
from tensorparity.results.store import Results

EXACT_RANKS = 4  # those below it match a whole name; the rest only a part
_OPERATORS = dict(
    zip(
        "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift invert eq ne lt le gt ge "
        "iadd isub imul itruediv getitem setitem".split(),
        "+ - * / // % ** @ & | ^ << >> ~ == != < <= > >= += -= *= /= [] []=".split(),
        strict=True,
    )
)
_SHORT = (("torch.nn.functional.", "F."), ("jittor.", "jt."), ("torch.", "tp."))
# Steps of training have no case of their own: they run in those of these APIs.
_RUN_IN = {
    "torch.optim.SGD": ("optimizer.step", "optimizer.zero_grad"),
    "torch.optim.lr_scheduler.StepLR": ("scheduler.step",),
}


def names_by_api(results: Results) -> dict[str, list[str]]:
    """Each API's own name first."""
    names = {case["api"]: [case["api"]] for case in results.cases.values()}
    for (_, api), signature in sorted(results.signatures.items()):
        if api in names and signature["name"]:
            names[api].append(native_name(signature))
    for api, own in names.items():
        own += [short + n.removeprefix(long) for n in own for long, short in _SHORT if n.startswith(long)]
        own += _RUN_IN.get(api, ())
        if api.endswith("__") and (operator := _OPERATORS.get(api.rpartition(".")[2].strip("_"))):
            own.append(operator)
    return {api: list(dict.fromkeys(own)) for api, own in sorted(names.items())}


def name_in(typed: str) -> str:
    """`x.max` for `y = x.max(1)`, and `+` for `a + b`."""
    text = re.sub(r"^[\w, ]+=(?!=)", "", typed.strip(), flags=re.ASCII).partition("(")[0].strip()
    if subscript := re.fullmatch(r"\w*\[.*?\]\s*(=?).*", text, re.ASCII):
        return f"[]{subscript[1]}"
    operator = re.fullmatch(r"\w*\s*([-+*/%@&|^~<>=!]+)[\s\w.]*", text, re.ASCII)
    return operator[1] if operator else text.strip(".")


def rank(name: str, names: Sequence[str]) -> int | None:
    """How well an API with these names fits: the lower the better, and None if it does not."""
    dotted, last = [f".{one}" for one in names], _loose(name.rpartition(".")[2])
    ends_alike = bool(last) and any(_loose(one.rpartition(".")[2]) == last for one in names)
    is_method = ".Tensor." in names[0] or ".Module." in names[0]
    on_an_object = "." in name and name.partition(".")[0] not in (
        "torch",
        "paddle",
        "jittor",
        "jt",
        "nn",
        "F",
    )
    fits = (
        dotted[0].endswith(f".{name}"),
        any(one.endswith(f".{name}") for one in dotted),
        ends_alike and is_method == on_an_object,
        ends_alike,
        all(word in " ".join(names).lower() for word in name.lower().split()),
    )
    return fits.index(True) if True in fits else None


def find(typed: str, names: Mapping[str, Sequence[str]]) -> list[tuple[int, str]]:
    """The rank and the name of each API that fits, the best first."""
    name = name_in(typed)
    ranked = [(fit, api) for api, own in names.items() if (fit := rank(name, own)) is not None]
    return sorted(ranked, key=lambda pair: (pair[0], len(pair[1]), pair[1]))


def _loose(word: str) -> str:
    """Frameworks differ in case and in inner underscores; one at the end means in place."""
    return re.sub(r"_(?=.)", "", word.lower())
