"""The right ports, and the wrong ones. A wrong port is a right one with one mistake written into its text."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tensorparity import PortMismatch, PortUnchecked, check_port

MODELS = Path(__file__).with_name("models")
REID = Path(__file__).parents[2] / "examples" / "reid"


def normal(*shape):
    return lambda random: random.standard_normal(shape, "float32")


def below(limit, *shape):
    return lambda random: random.integers(limit, size=shape)


INPUTS = {
    "gpt": [below(500, 4, 16)],
    "resnet": [normal(4, 3, 32, 32), below(10, 4)],
    "encoder": [below(100, 4, 12), below(7, 4, 12)],
    "codec": [normal(8, 3, 224, 224)],
    "mlp": [normal(8, 12), normal(8, 3)],
    "reid": [normal(8, 3, 16, 8), lambda _: np.arange(8) // 2],
}


@dataclass(frozen=True)
class Port:
    family: str
    builder: str
    framework: str = "paddle"  # or "on paddle", for the PyTorch file on the library
    options: dict = field(default_factory=dict)
    inputs: list[Callable] | None = None
    edits: tuple[tuple[str, str], ...] = ()
    original_edits: tuple[tuple[str, str], ...] = ()
    place: str = ""  # where a wrong one must be located
    says: str = ""  # and what its report must hold

    def wrong(self, place, *edits, says="", **changes):
        pairs = tuple(zip(edits[::2], edits[1::2], strict=True))
        return replace(self, place=place, edits=pairs, says=says, **changes)

    def asking(self, **options):
        return replace(self, options=self.options | options)

    def check(self, folder, seed=0):
        """The report, whether it passes or not."""
        random = np.random.default_rng(seed)
        batches = [[draw(random) for draw in self.inputs or INPUTS[self.family]] for _ in range(3)]
        builders = {"torch": self._written(folder, "torch", self.original_edits)}
        if self.framework.startswith("on "):
            builders["on"] = self.framework.removeprefix("on ")
        else:
            builders[self.framework] = self._written(folder, self.framework, self.edits)
        try:
            return check_port(batches=batches, seed=seed, **builders, **self.options)
        except (PortMismatch, PortUnchecked) as failure:
            return failure.report

    def is_located(self, report):
        """A model that cannot be judged is located by the reason for that."""
        found = [parting.place for parting in report.partings] or report.unchecked[:1]
        fits = any(self.place == text or (not report.partings and self.place in text) for text in found)
        return fits and self.says in str(report)

    def _written(self, folder, framework, edits):
        name = f"{self.family}_{framework}.py"
        file = Path(shutil.copy((REID if self.family == "reid" else MODELS) / name, folder))
        text = file.read_text()
        for right, wrong in edits:
            if text.count(right) != 1:
                raise ValueError(f"{name} has {right!r} {text.count(right)} times")
            text = text.replace(right, wrong)
        file.write_text(text)
        return f"{file}:{self.builder}"


RENAMED = dict(rename={"words": "embedding"})
GPT, GPT_STEP, GPT_ACCUMULATING = (Port("gpt", name) for name in ("plain", "whole_step", "accumulating"))
RESNET, TWO_GROUPS, FROZEN_NORMS = (Port("resnet", name) for name in ("sgd", "two_groups", "frozen_norms"))
ATTENDING, RECURRENT = (Port("encoder", name, options=RENAMED) for name in ("attending", "recurrent"))
QUANTISER = Port("codec", "quantise", options=dict(steps=1))
STACK = Port("codec", "stack", options=dict(steps=2), inputs=[normal(2, 1000)])
CLIPPED, ADAMW, SCHEDULED = (Port("mlp", name, "jittor") for name in ("clipped", "adamw", "scheduled"))

RIGHT = {
    "GPT, AdamW": GPT,
    "GPT, warm-up and clipping": GPT_STEP,
    "GPT, accumulation": GPT_ACCUMULATING,
    "GPT, free run": GPT_STEP.asking(steps=1, free_steps=12),
    "GPT on the library": Port("gpt", "whole_step", "on paddle"),
    "ResNet, steps in the rate": RESNET,
    "ResNet, two groups on a cosine": TWO_GROUPS,
    "ResNet, a frozen norm and Adam": FROZEN_NORMS,
    "ResNet, free run": RESNET.asking(steps=1, free_steps=12),
    "Transformer encoder": ATTENDING,
    "LSTM": RECURRENT,
    "quantiser": QUANTISER,
    "re-identification, SGD": Port("reid", "sgd"),
    "re-identification, AdamW and a free run": Port("reid", "adamw", options=dict(free_steps=20)),
    "Jittor: re-identification, SGD": Port("reid", "sgd", "jittor"),
    "Jittor: re-identification, Adam": Port("reid", "adam", "jittor"),
    "Jittor: clipping": CLIPPED,
    "Jittor: a cosine": SCHEDULED,
    "Jittor: AdamW and a free run": ADAMW.asking(free_steps=30),
    "Jittor: on the library": Port("mlp", "adamw", "on jittor"),
}

UNCLAMPED = "x.clamp(min=1e-6).pow(3.0)", "(x - 9).pow(3.0)"
KEEPS_ITS_GRAPHS = """class AdamW(jt.optim.Optimizer):
    def __init__(self, parameters, lr, weight_decay):
        super().__init__(parameters, lr)
        self.decay, self.count, self.moments = weight_decay, 0, [(0, 0)] * len(parameters)

    def zero_grad(self):
        pass

    def backward(self, loss):
        self.gradients = jt.grad(loss, self.param_groups[0]["params"])

    def step(self):
        self.count += 1
        for i, (p, g) in enumerate(zip(self.param_groups[0]["params"], self.gradients)):
            mean, square = self.moments[i]
            mean, square = self.moments[i] = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
            size = square.sqrt() / (1 - 0.999**self.count) ** 0.5 + 1e-8
            p.update(p * (1 - self.lr * self.decay) - self.lr / (1 - 0.9**self.count) * mean / size)


def adamw():"""

WRONG = {
    "15 levels for 255": QUANTISER.wrong("output of the model", "255) / 255", "15) / 15"),
    "floor for round": QUANTISER.wrong("output of the model", "paddle.round", "paddle.floor"),
    "NaN on both sides": RESNET.wrong(
        "NaN at the output of pool",
        "x.clip(min=1e-6).pow(3.0)",
        "(x - 9).pow(5.0)",
        original_edits=(UNCLAMPED,),
    ),
    "an empty input": QUANTISER.wrong(
        "input 0 is empty", "255) / 255", "15) / 15", inputs=[normal(0, 3, 8, 8)]
    ),
    "momentum copied, in a block named Dropout": RESNET.wrong(
        "buffer first.norm.running_mean", "momentum=0.9", "momentum=0.1", says="weighs-the-old-value"
    ),
    "a wrong field of a dataclass": GPT.wrong(
        "output['prediction']['hidden'] of the model", "Prediction(hidden, logits)", "Prediction(x, logits)"
    ),
    "dropout of 0.9 for 0.1": GPT.wrong("dropout of blocks.0.drop", "Dropout(0.1)", "Dropout(0.9)"),
    "dropout left out": GPT.wrong("dropout of blocks.0.drop", "x + self.drop(self.down", "x + (self.down"),
    "attention's dropout left out": GPT.wrong(
        "dropout of blocks.0", "F.dropout(shares, 0.2, training=self.training)", "shares"
    ),
    "dropout in eval mode too": GPT.wrong("eval-mode dropout of blocks.0", ", training=self.training", ""),
    "dropout of pixels for channels": RESNET.wrong("dropout of first.drop", "Dropout2D", "Dropout"),
    "no dropout between LSTM layers": RECURRENT.wrong("dropout of lstm", ", dropout=0.3", ""),
    "eps of 1e-6 for 1e-5": GPT.wrong("setting eps of blocks.0.ln_2", "epsilon=1e-5", "epsilon=1e-6"),
    "a warm-up with no cap": GPT_STEP.wrong(
        "learning rate", "min(1, (step + 1) / 400)", "(step + 1) / 400", says="in step 401"
    ),
    "a late milestone": RESNET.wrong("learning rate", "[300, 600]", "[300, 800]", says="in step 601"),
    "a norm summed in one float32": STACK.wrong(
        "update of 0.weight",
        "paddle.stack([(gradient * gradient).sum() for gradient in gradients]).sum().sqrt()",
        "paddle.linalg.vector_norm(paddle.concat([gradient.flatten() for gradient in gradients]))",
        says="times that of torch-cpu",
    ),
    "an untied head": GPT.wrong(
        "tie of head.weight",
        "    def head(self, hidden):\n"
        "        return paddle.matmul(hidden, self.wte.weight, transpose_y=True)",
        "        self.head = nn.Linear(WIDTH, WORDS, bias_attr=False)",
    ),
    "exact GELU for tanh": GPT.wrong("input of blocks.0.down", ", approximate=True", ""),
    "a mask that hides the token itself": GPT.wrong(
        "input of blocks.0.proj", 'float("-inf")), 1)', "-1e4), 0)"
    ),
    "a detached head": GPT.wrong(
        "gradient of wte.weight", "hidden, self.wte.weight,", "hidden, self.wte.weight.detach(),"
    ),
    "Adam's default beta2, under a warm-up": GPT_STEP.wrong("update of wte.weight", " beta2=0.95,", ""),
    "clipping at 5 for 1": GPT_STEP.wrong("update of wte.weight", "GlobalNorm(1.0)", "GlobalNorm(5.0)"),
    "clipping each tensor apart": RECURRENT.wrong("update of embedding.weight", "ByGlobalNorm", "ByNorm"),
    "an accumulated loss that is not divided": GPT_ACCUMULATING.wrong(
        "update of wte.weight", "(loss / accumulate)", "loss"
    ),
    "gradients never cleared": RECURRENT.wrong(
        "update of embedding.weight", "optimizer.clear_grad()", "pass"
    ),
    "a stem that is not frozen": RESNET.wrong("training of stem.weight", "stop_gradient = True", "name"),
    "a norm that is not frozen": FROZEN_NORMS.wrong(
        "output of first.norm", "model.first.norm.eval()", "pass"
    ),
    "Paddle's default pool padding": RESNET.wrong(
        "input of second", ", exclusive=False", "", says="leaves-out-the-padding"
    ),
    "aligned corners": RESNET.wrong("input of pool", '"bilinear"', '"bilinear", align_corners=True'),
    "a group's rate taken as absolute": TWO_GROUPS.wrong("learning rate", "rate=0.1", "rate=0.005"),
    "padding counted in the loss": ATTENDING.wrong("output of the model", ", ignore_index=0", ""),
    "norm before attention": ATTENDING.wrong(
        "input[0] of encoder.layers.0.self_attn", "4, 64)", "4, 64, normalize_before=True)"
    ),
    "Jittor: AdamW's default decay": ADAMW.wrong(
        "update of hidden.weight", ", weight_decay=0.01", "", says="does-not-decay"
    ),
    "Jittor: clipping before backward": CLIPPED.wrong(
        "update of hidden.weight",
        "optimizer.backward(loss)\n        optimizer.clip_grad_norm(1.0)",
        "optimizer.clip_grad_norm(1.0)\n        optimizer.backward(loss)",
    ),
    "Jittor: a scheduler that lags by a step": SCHEDULED.wrong("learning rate", "scheduler.step()", "pass"),
    "Jittor: an AdamW that keeps its graphs": ADAMW.asking(free_steps=50).wrong(
        "pace of the free run", "jt.optim.AdamW", "AdamW", "def adamw():", KEEPS_ITS_GRAPHS
    ),
}
