"""The part of `Module` that gives and takes a `state_dict`."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

from tensorparity.compat.core.hooks import RemovableHandle
from tensorparity.compat.core.leaves import Parameter
from tensorparity.compat.core.registry import export
from tensorparity.compat.core.tensor import Tensor, recording
from tensorparity.compat.nn.calling import Calling, Hook, Hooks, add_hook

State = dict[str, Any]
_EXTRA = "_extra_state"


@export("nn.modules.module._IncompatibleKeys")
class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not (self.missing_keys or self.unexpected_keys):
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"


class _WithModule:
    """A class, so that a copy of the module gets a hook that is bound to the copy."""

    def __init__(self, hook: Hook, module: Stateful) -> None:
        self.hook, self.module = hook, module

    def __call__(self, *arguments: Any) -> Any:
        return self.hook(self.module, *arguments)


class Stateful(Calling):
    _version = 1
    _state_dict_hooks: Hooks
    _state_dict_pre_hooks: Hooks
    _load_state_dict_pre_hooks: Hooks
    _load_state_dict_post_hooks: Hooks

    def get_extra_state(self) -> Any:
        raise RuntimeError(f"{type(self).__name__} does not define get_extra_state")

    def set_extra_state(self, state: Any) -> None:
        raise RuntimeError(f"{type(self).__name__} has no set_extra_state to take a {type(state).__name__}")

    def register_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        return add_hook(self._state_dict_pre_hooks, hook)

    def register_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        return add_hook(self._state_dict_hooks, hook)

    _register_state_dict_hook = register_state_dict_post_hook

    def _register_load_state_dict_pre_hook(self, hook: Hook, with_module: bool = False) -> RemovableHandle:
        return add_hook(self._load_state_dict_pre_hooks, _WithModule(hook, self) if with_module else hook)

    def register_load_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        return self._register_load_state_dict_pre_hook(hook, with_module=True)

    def register_load_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        return add_hook(self._load_state_dict_post_hooks, hook)

    def _save_to_state_dict(self, destination: State, prefix: str, keep_vars: bool) -> None:
        for name, tensor in _saved_tensors(self).items():
            destination[prefix + name] = tensor if keep_vars else tensor.detach()
        if type(self).get_extra_state is not Stateful.get_extra_state:
            destination[prefix + _EXTRA] = self.get_extra_state()

    def state_dict(
        self, *args: Any, destination: Any = None, prefix: str = "", keep_vars: bool = False
    ) -> Any:
        named: list[Any] = [destination, prefix, keep_vars]
        destination, prefix, keep_vars = [*args, *named[len(args) :]]
        if destination is None:
            destination = OrderedDict()
            destination._metadata = OrderedDict()
        metadata = {"version": self._version}
        if hasattr(destination, "_metadata"):
            destination._metadata[prefix[:-1]] = metadata
        for hook in self._state_dict_pre_hooks.values():
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                child.state_dict(destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in self._state_dict_hooks.values():
            if (changed := hook(self, destination, prefix, metadata)) is not None:
                destination = changed
        return destination

    def _load_from_state_dict(
        self,
        state_dict: State,
        prefix: str,
        local_metadata: State,
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        for hook in self._load_state_dict_pre_hooks.values():
            hook(state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs)
        expected = list(_saved_tensors(self))
        if type(self).set_extra_state is not Stateful.set_extra_state:
            expected.append(_EXTRA)
        assign = local_metadata.get("assign_to_params_buffers", False)
        for name in expected:
            if (key := prefix + name) not in state_dict:
                missing_keys += [key] * strict
            elif name == _EXTRA:
                self.set_extra_state(state_dict[key])
            elif problem := _take(self, name, key, state_dict[key], assign):
                error_msgs.append(problem)
        for key in state_dict if strict else ():
            name, dot, _ = key.removeprefix(prefix).partition(".")
            if key.startswith(prefix) and name not in (self._modules if dot else expected):
                unexpected_keys.append(key)

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> _IncompatibleKeys:
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"a state_dict must be a mapping, not {type(state_dict).__name__}")
        keys, problems = _IncompatibleKeys([], []), list[str]()
        versions = getattr(state_dict, "_metadata", None) or {}

        def visit(module: Stateful, state: State, prefix: str) -> None:
            metadata = versions.get(prefix[:-1], {}) | ({"assign_to_params_buffers": True} if assign else {})
            module._load_from_state_dict(state, prefix, metadata, True, keys[0], keys[1], problems)
            for name, child in module._modules.items():
                if child is not None:
                    path = f"{prefix}{name}."
                    visit(child, {key: state[key] for key in state if key.startswith(path)}, path)
            for hook in module._load_state_dict_post_hooks.values():
                hook(module, keys)

        visit(self, OrderedDict(state_dict), "")
        wrong_keys = [
            f"{kind} key(s) in state_dict: " + ", ".join(f'"{key}"' for key in found) + ". "
            for kind, found in zip(("Missing", "Unexpected"), keys, strict=True)
            if found and strict
        ]
        if wrong_keys or problems:
            heading = f"Error(s) in loading state_dict for {type(self).__name__}:"
            raise RuntimeError("\n\t".join([heading, *wrong_keys, *problems]))
        return keys


def _saved_tensors(module: Stateful) -> dict[str, Tensor]:
    return {
        name: tensor
        for name, tensor in (module._parameters | module._buffers).items()
        if tensor is not None and name not in module._non_persistent_buffers_set
    }


def _take(module: Stateful, name: str, key: str, value: Any, assign: bool) -> str | None:
    """Says what is wrong, if the value does not fit."""
    own = module._parameters[name] if name in module._parameters else module._buffers[name]
    if not isinstance(value, Tensor):
        return f'"{key}" must be a tensor, not {type(value).__name__}'
    if own._shape == () and value._shape == (1,):  # from before PyTorch had rank 0
        value = value[0]
    if value._shape != own._shape:
        return f"size mismatch for {key}: the checkpoint has {value.shape}, and the model {own.shape}."
    if not assign:
        with recording(False):
            own.copy_(value)
    elif isinstance(own, Parameter):
        given = value if isinstance(value, Parameter) else Parameter(value, own.requires_grad)
        setattr(module, name, given.requires_grad_(own.requires_grad))
    else:
        setattr(module, name, value)
    return None


@export("nn.modules.utils.consume_prefix_in_state_dict_if_present")
def consume_prefix_in_state_dict_if_present(state_dict: State, prefix: str) -> None:
    for key in [key for key in state_dict if key.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
    versions = getattr(state_dict, "_metadata", {})
    for path in [path for path in versions if f"{path}.".startswith(prefix)]:
        versions[path[len(prefix) :]] = versions.pop(path)
