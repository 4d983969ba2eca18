"""The suite away from its checkout: from a wheel, and on a remote pytest worker."""

import socket
import subprocess
import sys
import time
import zipfile

from support import ROOT, environment, rows, tensorparity

from tensorparity.results.store import Results

SOME = ("-k", "[sum-float32] or [neg-int64]", "--targets", "torch-cpu,paddle-cpu")


def test_a_wheel_holds_the_suite_and_the_baseline(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    done = tensorparity("run", *SOME, cwd=tmp_path, PYTHONPATH=tmp_path / "site")
    assert done.returncode == 0, done.stdout
    assert str(tmp_path / "site") in done.stdout
    assert len(rows(tmp_path / "reports" / "latest" / "matrix.csv")) == 4
    assert (
        "jittor-max-returns-no-indices"
        in tensorparity("explain", "max", cwd=tmp_path, PYTHONPATH=tmp_path / "site").stdout
    )


def test_a_remote_worker_needs_no_shared_folder(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    far, log = tmp_path / "far", tmp_path / "server.log"
    far.mkdir()
    command = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    variables = environment(TENSORPARITY_CACHE=far / "cache")
    with log.open("w") as output, subprocess.Popen(command, cwd=far, env=variables, stdout=output) as server:
        try:
            while "Accept" not in log.read_text() and server.poll() is None:
                time.sleep(0.05)
            remote = ("--dist", "load", "--tx", f"socket={address}//chdir={far}")
            done = tensorparity("run", *SOME, *remote, cwd=tmp_path)
        finally:
            server.kill()
    assert done.returncode == 0, done.stdout
    assert len(list(Results(tmp_path / "reports" / "latest").items())) == 2
    assert (far / "cache" / "started").exists()
    assert not (far / "reports").exists()
