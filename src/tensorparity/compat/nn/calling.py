"""The part of `Module` that runs `forward` between its hooks."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.errors import refuse
from tensorparity.compat.core.hooks import RemovableHandle
from tensorparity.compat.core.registry import export
from tensorparity.compat.nn.backward_hooks import BackwardWatch
from tensorparity.compat.nn.members import Members

Hook = Callable[..., Any]
Hooks = OrderedDict[int, Hook]
_before_every_forward: Hooks = OrderedDict()
_after_every_forward: Hooks = OrderedDict()


def add_hook(table: Hooks, hook: Hook, prepend: bool = False, *marks: dict[int, bool]) -> RemovableHandle:
    handle = RemovableHandle(table, extra_dict=list(marks))
    table[handle.id] = hook
    table.move_to_end(handle.id, last=not prepend)
    for mark in marks:
        mark[handle.id] = True
    return handle


@export("nn.modules.module.register_module_forward_pre_hook")
def register_module_forward_pre_hook(hook: Hook) -> RemovableHandle:
    return add_hook(_before_every_forward, hook)


@export("nn.modules.module.register_module_forward_hook")
def register_module_forward_hook(
    hook: Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    refuse("register_module_forward_hook", with_kwargs=with_kwargs, always_call=always_call)
    return add_hook(_after_every_forward, hook)


class Calling(Members):
    _forward_pre_hooks: Hooks
    _forward_hooks: Hooks
    _backward_pre_hooks: Hooks
    _backward_hooks: Hooks
    _is_full_backward_hook: bool | None

    def _unwritten(self, *input: Any) -> Any:
        raise NotImplementedError(
            f'Module [{type(self).__name__}] is missing the required "forward" function'
        )

    forward: Callable[..., Any] = _unwritten

    def _call_impl(self, /, *args: Any, **kwargs: Any) -> Any:
        if (
            self._forward_hooks
            or self._forward_pre_hooks
            or self._backward_hooks
            or self._backward_pre_hooks
            or _before_every_forward
            or _after_every_forward
        ):
            return _between_hooks(self, args, kwargs)
        return self.forward(*args, **kwargs)

    __call__ = _call_impl

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        marks = [self._forward_pre_hooks_with_kwargs] * with_kwargs
        return add_hook(self._forward_pre_hooks, hook, prepend, *marks)

    def register_forward_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> RemovableHandle:
        marks = [self._forward_hooks_with_kwargs] * with_kwargs
        marks += [self._forward_hooks_always_called] * always_call
        return add_hook(self._forward_hooks, hook, prepend, *marks)

    def register_full_backward_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        return add_hook(self._backward_pre_hooks, hook, prepend)

    def register_full_backward_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        self._choose_backward_hooks(full=True)
        return add_hook(self._backward_hooks, hook, prepend)

    def register_backward_hook(self, hook: Hook) -> RemovableHandle:
        self._choose_backward_hooks(full=False)
        return add_hook(self._backward_hooks, hook)

    def _choose_backward_hooks(self, full: bool) -> None:
        if self._is_full_backward_hook not in (None, full):
            raise RuntimeError("one module cannot have both regular and full backward hooks")
        self._is_full_backward_hook = full


def _between_hooks(module: Calling, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    result, started = None, set()

    def after(key: int, hook: Hook) -> Any:
        started.add(key)
        if key in module._forward_hooks_with_kwargs:
            return hook(module, args, kwargs, result)
        return hook(module, args, result)

    try:
        for key, hook in [*_before_every_forward.items(), *module._forward_pre_hooks.items()]:
            args, kwargs = _before(module, key, hook, args, kwargs)
        watch = BackwardWatch(module) if module._backward_hooks or module._backward_pre_hooks else None
        if watch:
            args = watch.entering(args)
        result = module.forward(*args, **kwargs)
        for key, hook in [*_after_every_forward.items(), *module._forward_hooks.items()]:
            if (changed := after(key, hook)) is not None:
                result = changed
        return watch.leaving(result) if watch else result
    except Exception:
        for key, hook in list(module._forward_hooks.items()):
            if key in module._forward_hooks_always_called and key not in started:
                after(key, hook)
        raise


def _before(
    module: Calling, key: int, hook: Hook, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if key not in module._forward_pre_hooks_with_kwargs:
        changed = hook(module, args)
        return args if changed is None else changed if isinstance(changed, tuple) else (changed,), kwargs
    if (changed := hook(module, args, kwargs)) is None:
        return args, kwargs
    if not (isinstance(changed, tuple) and len(changed) == 2):
        raise RuntimeError("a forward pre-hook with kwargs must return None or (args, kwargs)")
    return changed
