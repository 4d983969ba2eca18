import pytest

from tensorparity.port.hosts import sharing_workers


@pytest.fixture(scope="module", autouse=True)
def shared_workers():
    """Starting the frameworks costs far more than a check of a small model."""
    with sharing_workers():
        yield
