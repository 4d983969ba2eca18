import hypothesis
import pytest
from support import ROOT, settings

from tensorparity.engine.catalogue import Catalogue
from tensorparity.suite.harness import Harness

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def catalogue():
    return Catalogue(ROOT)


@pytest.fixture(scope="session")
def harness(catalogue):
    """The three real frameworks, each started when a test first needs it."""
    harness = Harness(catalogue, settings("--profile=full"))
    yield harness
    harness.close()
