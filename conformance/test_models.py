"""Whole models, each trained for a few steps."""

import pytest


@pytest.mark.catalogue("model")
def test_case(case, dtype, parity):
    parity(case, dtype)
