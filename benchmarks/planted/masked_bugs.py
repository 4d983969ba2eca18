"""Second faults, planted exactly where a known difference already gives a wrong answer."""

from planted.registry import bug


@bug("torch.nn.functional.relu", on="paddle", quick=True)
def another_answer_for_nan(real, x, *args, **kwargs):
    """Paddle is known to give 0 for NaN."""
    result = real(x, *args, **kwargs)
    return result + x.isnan().astype(result.dtype) if x.is_floating_point() else result


@bug("torch.round", on="jittor")
def halves_go_one_further(real, x, *args, **kwargs):
    """Jittor is known to round halves away from zero, where PyTorch rounds them to even."""
    result = real(x, *args, **kwargs)
    return result + ((x == 0.5) | (x == 2.5)).cast(result.dtype)
