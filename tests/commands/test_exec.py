"""`tensorparity exec` is `python SCRIPT`, with the library behind `import torch`."""

import json
import signal
import subprocess
import sys

import pytest
from support import COMMAND, environment, tensorparity, write

TRAINING = """
    import json, multiprocessing, os, signal, sys, time

    def slope(value):
        import torch
        x = torch.tensor([value], requires_grad=True)
        (x * x).sum().backward()
        return type(x).__module__.split(".")[:2], x.grad.item()

    if __name__ == "__main__":
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
        here = slope(3.0)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            spawned = pool.apply(slope, [4.0])
        try:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)
            sys.exit("Ctrl-C was lost")
        except KeyboardInterrupt:
            pass
        frameworks = [name for name in ("paddle", "jittor", "torch._C._nn") if name in sys.modules]
        with open("seen.json", "w") as file:
            json.dump([here, spawned, frameworks], file)
        sys.exit(7)
"""


@pytest.mark.parametrize("framework", ["paddle", "jittor"])
def test_a_script_and_its_spawned_child_get_the_library(framework, tmp_path):
    write(tmp_path / "train.py", TRAINING)
    done = tensorparity("exec", "--on", framework, "train.py", cwd=tmp_path)
    assert done.returncode == 7, done.stdout
    library = ["tensorparity", "compat"]
    assert json.loads((tmp_path / "seen.json").read_text()) == [[library, 6], [library, 8], [framework]]


@pytest.mark.parametrize(
    "ending", ["", "raise ValueError('no')", "sys.exit('why')", "os.kill(os.getpid(), signal.SIGTERM)", "if"]
)
def test_it_starts_and_ends_as_python_does(ending, tmp_path):
    write(tmp_path / "site" / "sitecustomize.py", "print('customised')")
    start = "import os, signal, sys\nprint(__name__, __file__, sys.argv, sys.path, input(), flush=True)\n"
    write(tmp_path / "sub dir" / "script.py", start + ending)

    def run(*command):
        variables = environment(PYTHONPATH=tmp_path / "site", PYTHONUNBUFFERED=1)
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, input="typed", capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout, done.stderr

    arguments = ("--on", "x y", "--", "-h")
    status, printed, errors = run(sys.executable, "sub dir/script.py", *arguments)
    assert status in (0, 1, -signal.SIGTERM)
    through_exec = run(*COMMAND, "exec", "--on=paddle", "sub dir/script.py", "--", *arguments)
    assert through_exec == (status, "customised\n" + printed, errors)


def test_the_users_variables_win_over_jittors_defaults(tmp_path):
    write(tmp_path / "script.py", "import os\nprint(os.environ['use_mkl'], os.environ['cache_name'])")
    assert (
        tensorparity("exec", "--on=jittor", "script.py", cwd=tmp_path, cache_name="mine").stdout == "0 mine\n"
    )


def test_it_imports_nothing_heavy(tmp_path):
    write(tmp_path / "script.py", "")
    done = tensorparity("exec", "--on=paddle", "script.py", cwd=tmp_path, PYTHONPROFILEIMPORTTIME=1)
    imported = {line.rpartition("|")[2].strip() for line in done.stdout.splitlines()}
    assert "argparse" in imported
    assert not imported & {"pandas", "hypothesis", "pytest", "scipy", "numpy"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--on=padle", "script.py"], "did you mean 'paddle'"),
        (["--on=paddle", "absent.py"], "absent.py: no such file"),
        (["--on=paddle", "script.py", "--epochs=3"], "own arguments go after --"),
        (["script.py"], "required: --on"),
    ],
)
def test_a_mistake_is_named(arguments, message, tmp_path):
    write(tmp_path / "script.py", "")
    done = tensorparity("exec", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stdout
