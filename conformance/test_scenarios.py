"""Short programs, for things with state."""

import pytest


@pytest.mark.catalogue("scenario")
def test_case(case, dtype, parity):
    parity(case, dtype)
