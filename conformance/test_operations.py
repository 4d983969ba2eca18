"""One call each."""

import pytest


@pytest.mark.catalogue("operation")
def test_case(case, dtype, parity):
    parity(case, dtype)
