"""Functions of two or three tensors that broadcast."""

from functools import partial

import numpy as np
from scipy import special

from tensorparity import DIVISOR, EXACT, POSITIVE, ROUNDED, SCALED, binary, tensor, unary
from tensorparity.case.cancellation import whole_quotient

single = partial(binary, dtypes=("float32",))
rounded = partial(binary, dtypes=("float32", "uint8"), tolerance=ROUNDED)
with_number = partial(unary, dtypes=("float32", "int64"), tolerance=ROUNDED)

rounded("torch.add(x, y)", np.add)
rounded("torch.sub(x, y)", np.subtract)
rounded("torch.mul(x, y)", np.multiply, inplace=True)
rounded("torch.div(x, y)", np.divide, dtypes=("float32", "int64"))
single("torch.add(x, y, alpha=0.25)", lambda x, y: x + 0.25 * y, inplace=True)
single("torch.sub(x, y, alpha=0.25)", lambda x, y: x - 0.25 * y, inplace=True)
with_number("torch.add(x, 3)", lambda x: x + 3, name="add-scalar", inplace=True)
with_number("torch.sub(x, 3)", lambda x: x - 3, name="sub-scalar")
with_number("torch.mul(x, 0.5)", lambda x: x * 0.5, name="mul-scalar", inplace=True)
with_number("torch.div(x, 3)", lambda x: x / 3, name="div-scalar", inplace=True)
with_number("torch.true_divide(x, 3)", lambda x: x / 3)


def truncating_divide(x, y):
    """Unlike the floor, this rounds the quotient first: in float32, 3 / 0.33333334 is 9."""
    return (
        (x - np.fmod(x, y)) // y
        if x.dtype.kind == "i"
        else np.trunc((x / y).astype("float32").astype(x.dtype))
    )


divides = partial(binary, y_domain=DIVISOR, dtypes=("float32", "int32"))
divides("torch.div(x, y, rounding_mode='floor')", np.floor_divide, name="div-floor", tolerance=ROUNDED)
divides("torch.div(x, y, rounding_mode='trunc')", truncating_divide, name="div-trunc", tolerance=ROUNDED)
divides("torch.remainder(x, y)", np.remainder, gradient=SCALED.with_terms(whole_quotient))
divides("torch.fmod(x, y)", np.fmod, gradient=SCALED.with_terms(whole_quotient))
with_number("torch.floor_divide(x, divisor)", np.floor_divide, divisor=3, gradient=False)

single("torch.pow(x, y)", np.power, domain=POSITIVE)
with_number("torch.pow(x, 3)", lambda x: x**3, name="pow-cube")
unary("torch.pow(x, 0)", np.ones_like, name="pow-zero", dtypes=("float32",))

selects = partial(binary, dtypes=("float32",), tolerance=EXACT)
selects("torch.maximum(x, y)", np.maximum, dtypes=("float32", "int64", "uint8"))
selects("torch.minimum(x, y)", np.minimum, dtypes=("float32", "int64"))
selects("torch.fmax(x, y)", np.fmax)
selects("torch.fmin(x, y)", np.fmin)
selects("torch.copysign(x, y)", np.copysign)

single("torch.atan2(x, y)", np.arctan2)
single("torch.hypot(x, y)", np.hypot)
single("torch.logaddexp(x, y)", np.logaddexp)
single("torch.xlogy(x, y)", special.xlogy, y_domain=POSITIVE)


def lerp(x, y, weight):
    """Measured from the nearer end, so that a weight of 0 or 1 gives that end exactly."""
    return np.where(np.abs(weight) < 0.5, x + weight * (y - x), y - (1 - weight) * (y - x))


single("torch.lerp(x, y, weight)", lerp, weight=0.1, also=[dict(weight=0.75)], inplace=True)

three = partial(unary, y=tensor("n"), z=tensor("n"), dtypes=("float32",))
three("torch.lerp(x, y, z)", lambda x, y, z: lerp(x, y, z), name="lerp-tensor")
three("torch.addcmul(x, y, z)", lambda x, y, z: x + y * z)
three("torch.addcdiv(x, y, z)", lambda x, y, z: x + y / z)
three("torch.addcmul(x, y, z, value=0.25)", lambda x, y, z: x + 0.25 * y * z, inplace=True)
three("torch.addcdiv(x, y, z, value=-0.25)", lambda x, y, z: x - 0.25 * y / z, inplace=True)
