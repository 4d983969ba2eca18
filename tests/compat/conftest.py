import pytest
from support import tensorparity, write


@pytest.fixture(params=["paddle", "jittor"])
def framework(request):
    return request.param


@pytest.fixture
def run_on(tmp_path):
    """Runs a script on the library, and gives what it printed."""

    def run(framework, source):
        script = write(tmp_path / "script.py", source)
        done = tensorparity("exec", "--on", framework, script, "--", framework, cwd=tmp_path)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run
