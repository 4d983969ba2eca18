"""A case, and the samples that it is run on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tensorparity.case.forms import Form, Spelling
from tensorparity.case.specs import TensorSpec
from tensorparity.core.values import Array, Tensor, is_inexact

INPUT_CLASSES = (
    "ordinary",
    "wide",
    "extreme",
    "non_finite",
    "subnormal",
    "ties",
    "integer_extremes",
    "empty",
    "zero_d",
    "non_contiguous",
    "long",
    "invalid",
)
ASPECTS = ("value", "dtype", "shape", "gradient", "error", "aliasing", "device")
NEEDS = ("cpu", "cuda", "two cards")

Structure = Mapping[str, Any]  # input name -> a TensorSpec, or a Python value that is passed as it is
DtypeRule = str | Callable[[str], str] | None
# (the inputs, the name that the gradient is for or None for the result, the result's weights) -> sizes
Terms = Callable[[Mapping[str, Any], str | None, Array], Array | float]


@dataclass(frozen=True)
class Tolerance:
    """An error of up to `k * eps * scale` is rounding. docs/judging.md defines the scale."""

    name: str
    k: float
    conditioned: bool = False
    floor: float = 0.0
    amplified: bool = False  # the gradient divides by a spread, and inherits the result's conditioning
    terms: Terms | None = None

    def with_terms(self, terms: Terms) -> Tolerance:
        """For a usual formula that subtracts rounded terms: each may be off by its own rounding."""
        return replace(self, terms=terms)


EXACT = Tolerance("exact", 0)
ROUNDED = Tolerance("rounded", 2)
SCALED = Tolerance("scaled", 8, conditioned=True)
FLOORED = Tolerance("floored", 8, conditioned=True, floor=1.0)
SPREAD = Tolerance("spread", 8, conditioned=True, amplified=True)
NORMALISED = Tolerance("normalised", 8, conditioned=True, floor=1.0, amplified=True)
TRAINED = Tolerance("trained", 16, conditioned=True)  # of whole models, whose noise is measured


def promotes_integers(dtype: str) -> str:
    return dtype if is_inexact(dtype) else "int64"


def numpy_result(dtype: str) -> str:
    return f"numpy.{dtype}"


def python_result(dtype: str) -> str:
    return "python.float" if is_inexact(dtype) else "python.bool" if dtype == "bool" else "python.int"


@dataclass(frozen=True, eq=False, kw_only=True)
class Computation:
    """What the engine runs and judges: a case of the catalogue, or a call that `audit` has recorded."""

    api: str
    function_api: str  # for a method, that of the function that it spells; otherwise `api` again
    text: str  # what the report shows
    source: str  # defines `case`, a function of the inputs, in PyTorch's dialect
    tolerance: Tolerance
    gradient: Tolerance | None
    check: Callable[..., Any] | None = None  # judges by properties, in place of the reference's values
    elementwise: bool = False
    writes: bool = False
    aspect: str = "value"  # what a wrong number means here
    lives: str | None = None  # the results' device, where it is not the target's
    form: Form | None = None  # from its API's record
    spelling: Spelling | None = None  # set for a call that is generated from that form
    parts: tuple[Computation, ...] = ()  # cases of the other APIs that it uses, whose known differences hold
    takes_rank_one: bool = False  # for an input of rank 0, where a framework has none

    @property
    def case_ids(self) -> tuple[str, ...]:
        """The cases whose known differences hold for it, the most alike first."""
        return ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(Computation):
    id: str
    family: str
    location: str  # file:line
    kind: str  # "operation", "record", "scenario" or "model"
    structures: tuple[Structure, ...]  # the first is run on every dtype, the rest on the first dtype
    invalid: tuple[Structure, ...]
    dtypes: tuple[str, ...]
    classes: tuple[str, ...]
    reference: Callable[..., Any] | None  # None: PyTorch on the CPU in float64 stands in
    result_dtype: tuple[DtypeRule, ...]
    check_source: str = ""
    spelling_of: str | None = None  # the id of the function that this method spells
    accumulates: bool = False
    needs: str | None = None
    guest: str | None = None  # a second framework that the worker must hold

    @property
    def case_ids(self) -> tuple[str, ...]:
        return (self.spelling_of, self.id) if self.spelling_of else (self.id,)

    def __repr__(self) -> str:
        return f"<case {self.id}>"


@dataclass(frozen=True, eq=False)
class Sample:
    input_class: str
    inputs: Mapping[str, Any]
    witness_of: str | None = None  # the id of a known difference
    call: Case | None = None  # the generated call that it is for

    @property
    def tensors(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.inputs.items() if isinstance(value, Tensor)}

    @property
    def size(self) -> int:
        return sum(value.array.size for value in self.tensors.values())


def specs_of(structure: Structure) -> dict[str, TensorSpec]:
    return {name: value for name, value in structure.items() if isinstance(value, TensorSpec)}


def size_names(structure: Structure) -> list[str]:
    return list(dict.fromkeys(name for spec in specs_of(structure).values() for name in spec.size_names))
