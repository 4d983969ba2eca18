"""Recording, stopping and accumulating gradients."""

from __future__ import annotations

from typing import Any

import paddle

from tensorparity import rewrite

RENAMES = {"torch.Tensor.retain_grad": paddle.Tensor.retain_grads}


def require_weights(result: Any, weights: Any) -> None:
    if weights is None and result.size != 1:
        raise RuntimeError("a result with several elements needs weights for its gradient")


@rewrite("torch.Tensor.backward")
def backward(self: Any, gradient: Any = None, retain_graph: bool | None = None) -> None:
    require_weights(self, gradient)
    self.backward(gradient, bool(retain_graph))


@rewrite("torch.autograd.grad")
def grad(outputs: Any, inputs: Any, grad_outputs: Any = None, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    for result in [outputs] if paddle.is_tensor(outputs) else outputs:
        require_weights(result, grad_outputs)
    return tuple(paddle.grad(outputs, inputs, grad_outputs, *args, **kwargs))


@rewrite("torch.Tensor.grad_fn")
def grad_fn(self: Any) -> Any:
    return None if self.is_leaf else self.grad_fn


@rewrite("torch.autograd.Variable")
def variable(data: Any, requires_grad: bool = False) -> Any:
    return data.detach().requires_grad_(requires_grad)


@rewrite("torch.inference_mode")
def inference_mode(mode: bool = True) -> Any:
    return paddle.no_grad() if mode else paddle.enable_grad()


@rewrite("torch.autograd.Function")
class Function:
    @classmethod
    def apply(cls: Any, *args: Any) -> Any:
        class Layer(paddle.autograd.PyLayer):  # type: ignore[misc]
            forward = staticmethod(cls.forward)

            @staticmethod
            def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
                ctx.saved_tensors = ctx.saved_tensor()
                found = cls.backward(ctx, *gradients)
                pairs = zip(args, found if isinstance(found, tuple) else [found], strict=True)
                return tuple(None if arg.stop_gradient else g for arg, g in pairs if paddle.is_tensor(arg))

        return Layer.apply(*args)
