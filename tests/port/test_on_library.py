"""`check_port` runs the PyTorch file itself on the library."""

import numpy as np
import pytest
from support import tensorparity, write

from tensorparity import PortMismatch, check_port
from tensorparity.core.errors import InputError

X = np.linspace(-2, 2, 12, dtype="float32").reshape(4, 3)
MODEL = """
    import torch
    from torch import nn

    ON_LIBRARY = torch.Tensor.__module__.startswith("tensorparity")

    def build(momentum=0.9):
        model = nn.Sequential(nn.Linear(3, 5), nn.Tanh(), nn.Linear(5, 2))
        return model, torch.optim.SGD(model.parameters(), lr=0.1, momentum=momentum)

    def other_momentum():
        return build(0.5 if ON_LIBRARY else 0.9)

    def unsupported(x):
        return torch.empty_quantized if ON_LIBRARY else x
"""


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    write(tmp_path / "model.py", MODEL)
    monkeypatch.chdir(tmp_path)


def test_the_command_compares_every_place_on_both(tmp_path):
    done = tensorparity(
        "check-port", "--torch=model.py:build", "--on=paddle,jittor", "--input=4x3", cwd=tmp_path
    )
    places = 3 * (7 + 5 + 7 + 4)  # activations, gradients, activations in eval mode, updates
    lines = [
        f"the library on {name}-cpu agrees with torch-cpu at {places} places" for name in ("paddle", "jittor")
    ]
    assert (done.returncode, [line for line in done.stdout.splitlines() if " agrees " in line]) == (0, lines)


def test_an_update_that_parts_on_the_library_is_caught():
    with pytest.raises(
        PortMismatch, match=r"the library on paddle-cpu parts at the update of 0\.weight, in step 2"
    ):
        check_port(torch="model.py:other_momentum", on=["paddle"], inputs=X)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(torch="model.py:build", on="padle"), "did you mean 'paddle'"),
        (dict(torch="model.py:build", on="torch"), "Valid: jittor, paddle"),
        (dict(paddle="model.py:build", on="jittor"), "name one for torch"),
        (dict(torch="model.py:unsupported", on="paddle"), r"model.py.*line \d+(.|\n)*empty_quantized"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        check_port(inputs=X, **arguments)
