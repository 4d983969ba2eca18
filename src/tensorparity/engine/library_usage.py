"""What to write, so that a PyTorch API goes through `tensorparity.compat`."""

from __future__ import annotations

from tensorparity.case.dialect import FUNCTIONAL

_NAMESPACES = ("torch", "torch.linalg", "torch.fft", "torch.special")
# They are no functions of tensors, and mean something only to the library's own objects.
_OF_THE_OBJECT_MODEL = frozenset(
    "no_grad enable_grad inference_mode set_grad_enabled is_grad_enabled device set_default_device "
    "set_default_dtype save load compile bool uint8 int8 int16 int32 int64 short int long half float double "
    "float16 bfloat16 float32 float64 complex64 complex128 autocast".split()
)


def is_class(api: str) -> bool:
    return api.rpartition(".")[2][:1].isupper()


def usage(library: str, api: str) -> str:
    namespace, _, name = api.rpartition(".")
    package, takes = (
        f"tensorparity.compat.{library}",
        f"PyTorch's arguments, on {library.capitalize()}'s tensors",
    )
    if namespace == FUNCTIONAL:
        return f"from {package}.nn import functional as F\nF.{name}(...)  # {takes}\n"
    if namespace in _NAMESPACES and not is_class(api) and name not in _OF_THE_OBJECT_MODEL:
        return f"import {package} as torch\n{api}(...)  # {takes}\n"
    return (
        f'from tensorparity import compat\ncompat.enable("{library}")\nimport torch  # then as in PyTorch\n'
    )
