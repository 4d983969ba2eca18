"""The calls that are generated from the record of each API."""

import pytest


@pytest.mark.catalogue("record")
def test_case(case, dtype, parity):
    parity(case, dtype)
