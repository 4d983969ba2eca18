"""Trigonometric and special functions. Only sin, cos and erf need a gradient here."""

from __future__ import annotations

import math
from typing import Any

import jittor as jt

from tensorparity.compat.kernels.jittor.formulas import exact, fast, number, with_slope

sin, cos, tan = jt.sin, jt.cos, jt.tan
asin, acos, atan = jt.asin, jt.acos, jt.atan
sinh, cosh = jt.sinh, jt.cosh
asinh, acosh, atanh = jt.asinh, jt.acosh, jt.atanh
erfinv = jt.erfinv
erfc = fast("erfc(x)")
lgamma = fast("lgamma(x)")
atan2 = fast("atan2(x, y)")
nextafter = fast("nextafter(x, y)")
gcd = fast(
    "while (y != 0 && y != -1) { T rest = x % y; x = y; y = rest; } result[i0] = y ? 1 : x < 0 ? -x : x;"
)

# Reflected if negative, moved past 12 by its recurrence, and then an asymptotic series.
digamma = exact("""
    T sum = 0;
    if (x <= 0) {
        sum = x == 0 ? -1 / x : x == floor(x) ? NAN : -M_PI / tan(M_PI * (x - round(x)));
        x = 1 - x;
    }
    for (; x < 12; x += 1) sum -= 1 / x;
    T r = 1 / (x * x);
    T series = 1./12 - r * (1./120 - r * (1./252 - r * (1./240 - r * (1./132 - r * (691./32760)))));
    result[i0] = sum + log(x) - 0.5 / x - r * series;
""")

# The sum of (x + k) ** -y over all k, by Euler and Maclaurin. The loop is cut short far to the left.
_hurwitz_zeta = exact("""
    const T factors[] = {1./12, -1./720, 1./30240, -1./1209600, 1./47900160, -691./1307674368000};
    T sum = 0;
    if (x < -1e6) x = fmod(x, 1) - 1e6;
    for (; x < 16 + y; x += 1) sum += pow(x, -y);
    sum += pow(x, 1 - y) / (y - 1) + pow(x, -y) / 2;
    T term = y * pow(x, -y - 1);
    for (int k = 0; k < 6; k++) {
        sum += factors[k] * term;
        term *= (y + 2 * k + 1) * (y + 2 * k + 2) / (x * x);
    }
    result[i0] = sum;
""")

# Of order y, and scaled by exp(-|x|): a power series, and past 25 an asymptotic one.
_bessel = exact("""
    T size = fabs(x), sum = 0;
    T term = size < 25 ? exp(-size) * (y ? size / 2 : 1) : 1 / sqrt(2 * M_PI) / sqrt(size);
    for (int k = 1; k < (size < 25 ? 60 : 30); k++) {
        sum += term;
        term *= size < 25 ? x * x / (4 * k * (k + y)) : ((2 * k - 1) * (2 * k - 1) - 4 * y) / (8 * k * size);
    }
    result[i0] = y ? copysign(sum, x) : sum;
""")


def polygamma(x: Any, order: int) -> Any:
    return _hurwitz_zeta(x, number(order + 1, x)) * number(-((-1.0) ** order) * math.factorial(order), x)


def i0e(x: Any) -> Any:
    return _bessel(x, number(0, x))


def i1e(x: Any) -> Any:
    return _bessel(x, number(1, x))


def erf(x: Any) -> Any:
    if x.dtype != "float64":
        return jt.erf(x)
    # Jittor's gradient holds its constant as a float32.
    return with_slope(x, jt.erf(x), lambda x: (-(x * x)).exp() * number(2 / math.sqrt(math.pi), x))
