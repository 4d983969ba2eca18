"""Where tensors live. The worker itself checks each result's device: `lives`, or else the target's."""

from functools import partial

import numpy as np

from tensorparity import EXACT, operation, scenario, tensor

X = tensor("n")
places = partial(operation, dtypes=("float32",), classes=("ordinary", "empty", "invalid"), tolerance=EXACT)
to_cpu = partial(places, lives="cpu", gradient=False)
on_gpu = partial(places, needs="cuda")


def same(x):
    return x


def parsed(name):
    kind, _, index = name.partition(":")
    return kind, int(index) if index else None


PARSES = "device = torch.device({})\ndevice.type, device.index"
parses = partial(places, api="torch.device")
parses(
    PARSES.format("text"),
    lambda text: parsed(text),
    name="device-cpu",
    text="cpu",
    invalid=[dict(text="chip")],
)
parses(PARSES.format("'cuda:1'"), lambda: parsed("cuda:1"), name="device-card")
parses(PARSES.format("'cuda', 1"), lambda: parsed("cuda:1"), name="device-index")
parses(PARSES.format("'cuda'"), lambda: parsed("cuda"), name="device-current")

places("x.cpu().device.type", lambda: "cpu", x=X, api="torch.Tensor.device")
places(
    "x.device == (x + x).device", lambda: True, x=X, api="torch.Tensor.device", name="Tensor.device-equals"
)
places("x.cpu().is_cuda", lambda: False, x=X)

to_cpu("x.cpu()", same, x=X)
to_cpu("x.to('cpu')", same, x=X, name="Tensor.to-cpu")
to_cpu("torch.zeros(2, device='cpu')", lambda: np.zeros(2), name="zeros-on_cpu")
places("x.to(torch.float64)", same, x=X, name="Tensor.to-dtype", dtype="float64")
places(
    "x.to(y)",
    same,
    x=X,
    y=tensor("n", dtype="float64", gradient=False),
    name="Tensor.to-tensor",
    dtype="float64",
)
places("torch.zeros(2, device=x.device)", lambda: np.zeros(2), x=X, name="zeros-beside", gradient=False)
places("x.cpu().to(x.device)", same, x=X, name="Tensor.to-and_back")  # the gradient crosses both moves

on_gpu("x.cpu().cuda()", same, x=X)
on_gpu("x.cpu().to('cuda')", same, x=X, name="Tensor.to-cuda")
on_gpu("torch.zeros(2, device='cuda')", lambda: np.zeros(2), name="zeros-on_cuda")
on_gpu("torch.ones_like(x.cpu())", np.ones_like, x=X, name="ones_like-follows", lives="cpu", gradient=False)
on_gpu("x.cpu() * 2", lambda x: x * 2, x=X, name="Tensor.__mul__-follows", lives="cpu", gradient=False)
on_gpu(
    "x - (x.cpu() if mixed else x)",
    lambda x: x - x,
    name="Tensor.__sub__-mixed_devices",
    x=X,
    mixed=False,
    invalid=[dict(mixed=True)],
    gradient=False,
)


@scenario("torch.set_default_device", lambda: np.zeros(2), lives="cpu")
def new_tensors_go_to_the_default_device(torch):
    before = torch.get_default_device()
    torch.set_default_device("cpu")
    try:
        return torch.zeros(2)
    finally:
        torch.set_default_device(before)


@scenario("torch.cuda.is_available", lambda: True)
def cuda_is_available_if_there_is_a_card(torch):
    return torch.cuda.is_available() == (torch.cuda.device_count() > 0)


@scenario("torch.cuda.device", lambda: np.zeros(2))
def a_negative_card_selects_nothing(torch):
    with torch.cuda.device(-1):
        return torch.zeros(2)


@scenario("torch.cuda.device", lambda: (0, 0), needs="cuda")
def cuda_device_takes_an_int_or_a_device(torch):
    with torch.cuda.device(0):
        by_number = torch.cuda.current_device()
    with torch.cuda.device(torch.device("cuda", index=0)):
        return by_number, torch.cuda.current_device()


@scenario("torch.cuda.device", lambda: (1, 1, 0), needs="two cards")
def bare_cuda_means_the_current_card(torch):
    with torch.cuda.device(0):
        with torch.cuda.device(1), torch.cuda.device(torch.device("cuda")):
            inside = torch.cuda.current_device(), torch.zeros(2, device="cuda").device.index
        return *inside, torch.cuda.current_device()
