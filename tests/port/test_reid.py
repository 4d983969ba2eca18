"""The careful ports of examples/reid pass, and each planted mistake is caught where it is."""

import shutil

import numpy as np
import pytest
from support import ROOT

from tensorparity import PortMismatch, check_port

EXAMPLE = ROOT / "examples" / "reid"
PADDING, DECAY = "paddle-average-pool-leaves-out-the-padding", "jittor-adamw-does-not-decay-by-default"
MISTAKES = {
    "untransposed weight": (
        "paddle",
        "sgd",
        "self.weight.T",
        "self.weight",
        "output of embedding",
        "linear-weight",
    ),
    "momentum copied": (
        "paddle",
        "sgd",
        "BatchNorm(8, momentum=0.1)",
        "nn.BatchNorm2D(8, momentum=0.1)",
        "buffer backbone.norm1.running_mean",
        "momentum",
    ),
    "max has no indices": (
        "jittor",
        "sgd",
        ".max(1)",
        ".max(1)[0]",
        "output of triplet",
        "max-returns-no-indices",
    ),
    "no decay": (
        "jittor",
        "adamw",
        ", weight_decay=0.01",
        "",
        "update of backbone.conv1.weight",
        "does-not-decay",
    ),
    "reversed rows": (
        "paddle",
        "sgd",
        "return embeddings, loss",
        "return embeddings[::-1], loss",
        "output[0] of the model",
        None,
    ),
    "default padding": (
        "paddle",
        "sgd",
        ", exclusive=False",
        "",
        "input of backbone.conv2",
        "leaves-out-the-padding",
    ),
}


def batch(seed):
    return [np.random.default_rng(seed).normal(size=(8, 3, 16, 8)).astype("float32"), np.arange(8) // 2]


def builders(folder, name, *frameworks):
    return {framework: f"{folder}/reid_{framework}.py:{name}" for framework in frameworks}


def planted(folder, mistake):
    framework, optimizer, right, wrong, *_ = MISTAKES[mistake]
    shutil.copytree(EXAMPLE, folder / "reid")
    port = folder / "reid" / f"reid_{framework}.py"
    assert port.read_text().count(right) == 1
    port.write_text(port.read_text().replace(right, wrong))
    return builders(folder / "reid", optimizer, "torch", framework)


@pytest.mark.parametrize(("optimizer", "seed"), [("sgd", 0), ("adam", 1), ("adamw", 2)])
def test_the_careful_ports_pass(optimizer, seed):
    report = check_port(
        inputs=batch(seed), seed=seed, **builders(EXAMPLE, optimizer, "torch", "paddle", "jittor")
    )
    assert min(report.compared.values()) > 100
    assert not report.notes


@pytest.mark.parametrize(("optimizer", "seed"), [("sgd", 0), ("adam", 4)])
def test_pytorch_is_not_needed(optimizer, seed):
    report = check_port(inputs=batch(seed), seed=seed, **builders(EXAMPLE, optimizer, "paddle", "jittor"))
    assert report.base == "paddle-cpu"
    assert report.compared["jittor-cpu"] > 100


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_caught_and_located(tmp_path, mistake):
    place, cause = MISTAKES[mistake][4:]
    with pytest.raises(PortMismatch) as caught:
        check_port(inputs=batch(0), **planted(tmp_path, mistake))
    (parting,) = caught.value.report.partings
    assert (parting.step, parting.place) == (1, place)
    assert parting.gap > 4 * parting.noise
    assert any(cause in name for name in parting.known) if cause else not parting.known


def test_an_accepted_difference_is_listed_and_passes(tmp_path):
    report = check_port(inputs=batch(0), steps=1, accept=[PADDING], **planted(tmp_path, "default padding"))
    assert report.accepted[0].place == "input of backbone.conv2"
    assert any(parting.kind == "gradient" for parting in report.accepted)


@pytest.mark.parametrize(
    ("mistake", "accept", "right", "wrong", "place"),
    [
        ("default padding", PADDING, "avg_pool2d(x,", "avg_pool2d(x * 1.01,", "input of backbone.conv2"),
        (
            "default padding",
            PADDING,
            "avg_pool2d(x,",
            "avg_pool2d(x / 2 + x.detach() / 2,",
            "gradient of backbone.norm1.bias",
        ),
        (
            "no decay",
            DECAY,
            "parameters(), lr=1e-3)  #",
            "parameters(), lr=2e-3)  #",
            "update of backbone.conv1.weight",
        ),
    ],
)
def test_an_accepted_cause_excuses_no_second_mistake(tmp_path, mistake, accept, right, wrong, place):
    ports = planted(tmp_path, mistake)
    file = tmp_path / "reid" / f"reid_{MISTAKES[mistake][0]}.py"
    assert file.read_text().count(right) == 1
    file.write_text(file.read_text().replace(right, wrong))
    with pytest.raises(PortMismatch) as caught:
        check_port(inputs=batch(0), steps=1, accept=[accept], **ports)
    (parting,) = caught.value.report.partings
    assert (parting.place, parting.known) == (place, [])


def test_an_optimizers_difference_can_be_accepted(tmp_path):
    report = check_port(inputs=batch(0), accept=[DECAY], **planted(tmp_path, "no decay"))
    assert {(parting.step, *parting.known) for parting in report.accepted} == {(n, DECAY) for n in (1, 2, 3)}
