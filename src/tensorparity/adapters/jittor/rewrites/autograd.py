"""PyTorch's autograd on `jt.grad`, which must be told what to differentiate for."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import jittor as jt

from tensorparity import rewrite

# Kept on the module, so that rewrites pasted into different files see the same list.
MARKED = vars(jt).setdefault("marked_for_backward", [])


def marked() -> list[Any]:
    # A Var takes no weak reference. Three references are the list's, the loop's and the call's.
    MARKED[:] = [var for var in MARKED if sys.getrefcount(var) > 3]
    return [var for var in MARKED if var.requires_grad]


@rewrite("torch.Tensor.retain_grad")
def mark(self: Any) -> None:
    """Have `backward` fill this variable's `gradient`."""
    if not hasattr(self, "gradient"):
        self.gradient = None
        marked()
        MARKED.append(self)


@rewrite("torch.Tensor.requires_grad_", "torch.Tensor.requires_grad.__set__")
def requires_grad_(self: Any, requires_grad: bool = True) -> Any:
    self.requires_grad = requires_grad
    mark(self)
    return self


@rewrite("torch.Tensor.grad")
def get_grad(self: Any) -> Any:
    return getattr(self, "gradient", None)


@rewrite("torch.Tensor.grad.__set__")
def set_grad(self: Any, value: Any) -> None:
    mark(self)
    self.gradient = value


@rewrite("torch.autograd.grad")
def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
) -> tuple[Any, ...]:
    outputs, inputs = ([v] if isinstance(v, jt.Var) else list(v) for v in (outputs, inputs))
    weights = grad_outputs if isinstance(grad_outputs, (list, tuple)) else [grad_outputs] * len(outputs)
    terms = [y if w is None else (y * w.detach()).sum() for y, w in zip(outputs, weights, strict=True)]
    if any(term.numel() != 1 for term in terms):
        raise RuntimeError("a result with several elements needs weights for its gradient")
    gradients = jt.grad(sum(terms[1:], terms[0]), inputs)
    return tuple(g if create_graph else g.detach().stop_grad() for g in gradients)


@rewrite("torch.Tensor.backward")
def backward(
    self: Any, gradient: Any = None, retain_graph: bool | None = None, create_graph: bool = False
) -> None:
    """Reaches the variables given to `requires_grad_`, `retain_grad` or an optimizer."""
    targets = marked()
    for var, new in zip(targets, grad(self, targets, gradient, retain_graph, create_graph), strict=True):
        for hook in getattr(var, "hooks", ()):
            new = hook(new)
        var.gradient = new if var.gradient is None else var.gradient + new
    jt.sync([var.gradient for var in targets])


@rewrite("torch.Tensor.register_hook")
def register_hook(self: Any, hook: Callable[[Any], Any]) -> Any:
    """On a result, register the hook before the result is used."""
    active = [hook]

    def call(gradient: Any) -> Any:
        new = hook(gradient) if active else None
        return gradient if new is None else new

    if hasattr(self, "gradient"):  # Jittor's own hook acts only on what lies before the variable
        self.hooks = [*getattr(self, "hooks", ()), call]
    else:
        self.register_hook(call)
    return SimpleNamespace(remove=active.clear)


@rewrite("torch.Tensor.detach", "torch.Tensor.data")
def detach(self: Any) -> Any:
    return self.detach().stop_grad()


@rewrite("torch.autograd.Variable")
def variable(data: Any, requires_grad: bool = False) -> Any:
    return requires_grad_(data.detach(), requires_grad)


@rewrite("torch.autograd.Function")
class Function(jt.Function):  # type: ignore[misc]
    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def execute(self, *args: Any) -> Any:
        return self.forward(self, *args)

    def grad(self, *gradients: Any) -> Any:
        return self.backward(self, *gradients)


@rewrite("torch.set_grad_enabled")
class SetGradEnabled:
    def __init__(self, mode: bool) -> None:
        self.before, jt.flags.no_grad = jt.flags.no_grad, not mode

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        jt.flags.no_grad = self.before


@rewrite("torch.is_grad_enabled")
def is_grad_enabled() -> bool:
    return not jt.flags.no_grad


@rewrite("torch.inference_mode")
def inference_mode(mode: bool = True) -> Any:
    return jt.no_grad() if mode else jt.enable_grad()
