"""Tensors that go to another framework and back."""

import pytest


@pytest.mark.catalogue("round_trip")
def test_case(case, dtype, parity):
    parity(case, dtype)
