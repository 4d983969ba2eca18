"""Faults planted in PyTorch. Each is right on most inputs, or nearly right on all."""

import torch

from planted.registry import bug

F = "torch.nn.functional."


def _gradient_times(x, factor):
    """`x` itself, but a gradient that passes through it is multiplied."""
    if not x.requires_grad:
        return x
    copy = x.clone()
    copy.register_hook(lambda gradient: gradient * factor)
    return copy


def _argument(args, kwargs, position, name):
    return args[position] if len(args) > position else kwargs.get(name)


# Values


@bug("torch.var", quick=True)
def wrong_ddof(real, x, *args, **kwargs):
    stated = {"unbiased", "correction"} & set(kwargs) or any(isinstance(a, bool) for a in args)
    return real(x, *args, **kwargs) if stated else real(x, *args, **kwargs, correction=0)


@bug("torch.exp", quick=True)
def float32_inside_float64(real, x):
    moderate = x.dtype == torch.float64 and bool((x.abs() < 50).all())
    return real(x.float()).double() if moderate else real(x)


@bug("torch.matmul")
def float32_inside_a_float64_product(real, x, y):
    moderate = x.dtype == y.dtype == torch.float64 and all(bool((t.abs() < 1e6).all()) for t in (x, y))
    return real(x.float(), y.float()).double() if moderate else real(x, y)


@bug("torch.tanh", quick=True)
def relative_error_of_1e_4(real, x):
    result = real(x)
    return result * (1 + 1e-4) if result.dtype == torch.float32 else result


@bug("torch.sum")
def sum_off_by_1e_4(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result * (1 + 1e-4) if result.dtype == torch.float32 else result


@bug(F + "conv2d")
def convolution_off_by_1e_4(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result * (1 + 1e-4) if result.dtype == torch.float32 else result


@bug(F + "softmax")
def softmax_off_by_1e_4(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result * (1 - 1e-4) if result.dtype == torch.float32 else result


@bug(F + "layer_norm")
def wrong_default_epsilon(real, *args, **kwargs):
    return real(*args, **kwargs) if len(args) > 4 else real(*args, **{"eps": 1e-6, **kwargs})


@bug(F + "gelu")
def approximate_gelu(real, x, approximate="none"):
    return real(x, approximate="tanh")


@bug("torch.log1p")
def loses_small_arguments(real, x):
    return torch.log(1 + x) if x.is_floating_point() and x.dtype != torch.float16 else real(x)


@bug("torch.logsumexp")
def overflows_on_large_arguments(real, x, *args, **kwargs):
    large = x.is_floating_point() and bool((x > 80).any())
    return torch.log(torch.sum(torch.exp(x), *args, **kwargs)) if large else real(x, *args, **kwargs)


# Special values and ties


@bug("torch.maximum", quick=True)
def dropped_nan(real, x, y):
    return torch.where(torch.isnan(x), y, real(x, y))


@bug("torch.sigmoid")
def nan_at_infinity(real, x):
    return torch.where(x == torch.inf, torch.nan, real(x))


@bug("torch.sqrt")
def subnormals_read_as_zero(real, x):
    if not x.is_floating_point():
        return real(x)
    return real(torch.where((x > 0) & (x < torch.finfo(x.dtype).tiny), 0, x))


@bug("torch.round")
def halves_round_up(real, x, **kwargs):
    result = real(x, **kwargs)
    return (
        result if kwargs or not x.is_floating_point() else torch.where(x - result == 0.5, result + 1, result)
    )


@bug("torch.argmax")
def last_of_ties(real, x, *args, **kwargs):
    dim, first = _argument(args, kwargs, 0, "dim"), real(x, *args, **kwargs)
    return first if dim is None or x.ndim == 0 else x.shape[dim] - 1 - real(x.flip(dim), *args, **kwargs)


@bug("torch.remainder")
def sign_of_the_dividend_for_integers(real, x, y):
    result = real(x, y)
    return result if result.is_floating_point() else torch.fmod(x, y)


@bug("torch.abs")
def int64_through_float64(real, x):
    return real(x.double()).long() if x.dtype == torch.int64 else real(x)


# Gradients


@bug("torch.sin", quick=True)
def gradient_times_1_001(real, x):
    return real(_gradient_times(x, 1.001))


@bug(F + "cross_entropy")
def loss_gradient_times_1_001(real, x, *args, **kwargs):
    return real(_gradient_times(x, 1.001), *args, **kwargs)


@bug(F + "linear")
def weight_gradient_times_1_001(real, x, weight, *args, **kwargs):
    return real(x, _gradient_times(weight, 1.001), *args, **kwargs)


@bug("torch.amax", quick=True)
def whole_gradient_to_every_tie(real, x, *args, **kwargs):
    if x.requires_grad and x.numel():
        dim = _argument(args, kwargs, 0, "dim")
        dims = () if dim is None else dim
        x = _gradient_times(x, (x == real(x, dims, True)).sum(dims, True).clamp(min=1))
    return real(x, *args, **kwargs)


@bug(F + "relu")
def gradient_of_one_at_zero(real, x, *args, **kwargs):
    result = real(x, *args, **kwargs)
    return torch.where(x == 0, x, result) if x.requires_grad else result


@bug("torch.mul")
def no_gradient_for_the_second_operand(real, x, y):
    return real(x, y.detach() if torch.is_tensor(y) else y)


# Arguments, sizes and layouts


@bug("torch.cumsum", quick=True)
def wrong_for_a_negative_axis(real, x, *args, **kwargs):
    dim, result = _argument(args, kwargs, 0, "dim"), real(x, *args, **kwargs)
    return real(x.flip(dim), *args, **kwargs).flip(dim) if dim < 0 else result


@bug("torch.mean", quick=True)
def drops_the_33rd_element(real, x, *args, **kwargs):
    if x.numel() > 32:
        x = x.masked_fill(torch.arange(x.numel()).reshape(x.shape) == 32, 0)
    return real(x, *args, **kwargs)


@bug("torch.cos")
def skips_the_tail_of_a_long_vector(real, x):
    result, count = real(x), x.numel()
    tail = torch.arange(count).reshape(x.shape) >= count - count % 8
    return torch.where(tail, x.to(result.dtype), result) if count > 32 else result


@bug("torch.neg", quick=True)
def ignores_strides(real, x):
    return real(x if x.is_contiguous() else x.as_strided(x.shape, torch.empty(x.shape).stride()))


@bug("torch.prod")
def empty_product_is_zero(real, x, *args, **kwargs):
    result = real(x, *args, **kwargs)
    return result if x.numel() else torch.zeros_like(result)


@bug("torch.std")
def ignores_keepdim_for_a_single_number(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result.reshape(()) if result.numel() == 1 else result


@bug("torch.transpose")
def accepts_an_axis_out_of_range(real, x, dim0, dim1):
    return real(x, dim0 % max(x.ndim, 1), dim1 % max(x.ndim, 1))


# Effects, dtypes and devices


@bug("torch.clamp", quick=True)
def changes_its_input(real, x, *args, **kwargs):
    result = real(x, *args, **kwargs)
    if not x.requires_grad and (x.shape, x.dtype) == (result.shape, result.dtype):
        x.copy_(result)
    return result


@bug("torch.argmin", quick=True)
def int32_indices(real, *args, **kwargs):
    return real(*args, **kwargs).int()


@bug("torch.log")
def float16_comes_back_as_float32(real, x):
    return real(x).float() if x.dtype == torch.float16 else real(x)


@bug("torch.erf", quick=True, device="simulated:0")
def silent_cpu_fallback(real, x):
    return real(x).as_subclass(torch.Tensor)


# Wrong only for a pair of arguments, a keyword, a view, a variant or bfloat16


@bug(F + "conv1d", quick=True)
def dilation_dropped_beside_same_padding(real, *args, **kwargs):
    return real(*args, **kwargs | ({"dilation": 1} if kwargs.get("padding") == "same" else {}))


@bug(F + "nll_loss")
def weight_dropped_beside_an_ignored_index(real, *args, **kwargs):
    return real(*args, **kwargs | ({"weight": None} if {"weight", "ignore_index"} <= set(kwargs) else {}))


@bug("torch.roll")
def shifts_negated_by_keyword(real, *args, **kwargs):
    return real(*args, **kwargs | ({"shifts": -kwargs["shifts"]} if "shifts" in kwargs else {}))


@bug(F + "hardtanh")
def upper_bound_dropped_by_position(real, x=None, *args, **kwargs):
    return real(**kwargs) if x is None else real(x, *args[:1], **kwargs)


@bug("torch.tril", quick=True)
def ignores_the_offset_of_a_view(real, *args, **kwargs):
    moved = [x.as_strided(x.shape, x.stride(), 0) if torch.is_tensor(x) else x for x in args]
    return real(*moved, **kwargs)


@bug("torch.cummax")
def reads_a_transposed_view_in_memory_order(real, *args, **kwargs):
    if args and args[0].ndim > 1 and not args[0].is_contiguous() and args[0].transpose(0, 1).is_contiguous():
        args = args[0].transpose(0, 1).reshape(args[0].shape), *args[1:]
    return real(*args, **kwargs)


@bug(F + "avg_pool3d")
def padding_left_out_in_three_dimensions(real, *args, **kwargs):
    return real(*args, **kwargs) if len(args) > 5 else real(*args, **{"count_include_pad": False, **kwargs})


@bug(F + "adaptive_avg_pool2d")
def channels_reversed_without_a_batch_axis(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result.flip(0) if result.ndim == 3 else result


@bug("torch.nn.LeakyReLU")
def layer_ignores_inplace(real, *args, **kwargs):
    return real(*args[:1], **kwargs | {"inplace": False})


@bug("torch.atan", quick=True)
def off_by_a_tenth_in_bfloat16(real, *args, **kwargs):
    result = real(*args, **kwargs)
    return result * 1.1 if result.dtype == torch.bfloat16 else result
