"""The one line that Jittor needs: it differentiates only towards the variables that it is asked for."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from .frameworks import Tensor, framework_of, import_frameworks

if TYPE_CHECKING:
    from .backends.jittor_receivers import Receivers

Optimizer = TypeVar("Optimizer")


def attach(optimizer: Optimizer) -> Optimizer:
    """Connects a Jittor optimizer to the bridge for as long as it lives, and returns it.

    Another framework's backward pass then adds to its gradients, ready for `optimizer.step()`. Its own
    `backward(loss)` and `step(loss)` send gradients back to the tensors that were converted into Jittor.
    """
    if not any(kind.__module__ == "jittor.optim" for kind in type(optimizer).__mro__):
        raise TypeError(
            f"attach takes a Jittor optimizer, not {type(optimizer).__module__}.{type(optimizer).__name__}; "
            "PyTorch's and Paddle's need no attaching"
        )
    _receivers().attach(optimizer)
    return optimizer


class Watch:
    """Collects the gradients that other frameworks send to some Jittor variables, which have no `.grad`.

    `gradients[i]` is None until one reaches `variables[i]`; later ones add up.
    """

    def __init__(self, variables: Tensor | Iterable[Tensor]) -> None:
        self.variables = _float_variables(variables, "Watch")
        self.gradients: list[Tensor | None] = [None] * len(self.variables)
        _receivers().watches.add(self)

    def clear(self) -> None:
        self.gradients = [None] * len(self.variables)


def jittor_grad(loss: Tensor, targets: Tensor | Iterable[Tensor] = ()) -> Any:
    """`jt.grad(loss, targets)`, which also sends gradients back to the tensors converted into Jittor."""
    (loss,) = _float_variables([loss], "jittor_grad")
    gradients = _receivers().differentiate(loss, _float_variables(targets, "jittor_grad"))
    return gradients[0] if framework_of(targets) else gradients


def _float_variables(variables: Tensor | Iterable[Tensor], caller: str) -> list[Tensor]:
    listed: list[Tensor] = [variables] if framework_of(variables) else list(variables)
    for variable in listed:
        if framework_of(variable) != "jittor":
            kind = type(variable)
            raise TypeError(f"{caller} takes Jittor variables, not {kind.__module__}.{kind.__name__}")
        if not variable.dtype.is_float():
            raise TypeError(f"{caller} takes floating-point variables, not {variable.dtype}")
    return listed


def _receivers() -> "Receivers":
    import_frameworks("jittor")
    from .backends.jittor_receivers import RECEIVERS

    return RECEIVERS
