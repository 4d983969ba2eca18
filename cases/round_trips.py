"""A tensor goes to another framework and comes back. `own` and `guest` are the two frameworks' drivers."""

from functools import partial

from tensorparity import ALL, rearranges, tensor

ROUTES = {
    "numpy": (
        "torch.Tensor.numpy",
        "there = guest.from_numpy(x.numpy())\nthere, own.from_numpy(there.numpy())",
    ),
    "dlpack": ("torch.from_dlpack", "there = guest.MODULE.from_dlpack(x)\nthere, torch.from_dlpack(there)"),
}
BRIDGE = "tensorparity.bridge.convert"
THERE = "from tensorparity.bridge import convert\nthere = convert(x, guest.MODULE.__name__, no_gradient={})\n"
REAL = (*ALL, "int8", "bfloat16")

for guest in ("torch", "paddle", "jittor"):
    trip = partial(rearranges, x=tensor("m n"), guest=guest, needs="cpu", zero_d=True, gradient=False)
    # The bridge refuses what the destination cannot hold, and its own tests check that.
    dtypes = REAL if guest == "jittor" else (*REAL, "complex64")
    for route, (api, call) in ROUTES.items():
        # What Jittor loses on the way is not a fault of the other framework's call.
        counts_as = f"tensorparity.round_trip.{route}" if guest == "jittor" else api
        trip(call, lambda x: (x, x), api=counts_as, name=f"round_trip-{route}-via-{guest}", dtypes=dtypes)
    trip(
        THERE.format(True) + "there, convert(there, torch.__name__, no_gradient=True)",
        lambda x: (x, x),
        api=BRIDGE,
        name=f"round_trip-bridge-via-{guest}",
        dtypes=dtypes,
    )
    trip(
        THERE.format(None) + "convert(there, torch.__name__)",
        lambda x: x,
        api=BRIDGE,
        name=f"round_trip-bridge_with_gradient-via-{guest}",
        dtypes=("float32", "float64"),
        gradient=True,
    )
