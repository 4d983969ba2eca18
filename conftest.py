"""The suite's options and hooks are in the plug-in, because this file does not ship."""

import pytest


def pytest_configure(config):
    if not config.pluginmanager.has_plugin("tensorparity"):
        raise pytest.UsageError(
            'tensorparity is not installed here: run bin/gate, or pip install -e ".[all]"'
        )
