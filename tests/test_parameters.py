"""Each parameter that PyTorch publishes for a catalogued API is passed by some call, or excused here."""

from fnmatch import fnmatchcase

from support import ROOT

from tensorparity.case.dialect import short_name
from tensorparity.report.guide import guides
from tensorparity.results.store import Results

# Each word is API:PARAMETER, and may hold wildcards.
EXCUSES = {
    "it says where or how a tensor is stored, which the cases of devices and layouts test by themselves": """
        *:device *:layout *:memory_format *:pin_memory *:non_blocking Tensor.numpy:force from_dlpack:copy
    """,
    "it only chooses how PyTorch computes": "*:foreach *:fused *:capturable",
    "no other framework can draw PyTorch's random numbers": """
        *:generator F.rrelu:training nn.MultiheadAttention:dropout utils.data.DataLoader:shuffle
    """,
    "it asks for a sparse gradient, which the harness cannot read": "*:sparse gather:sparse_grad",
    "PyTorch takes it only on a GPU": "*mm:out_dtype linalg.lu:pivot",
    "PyTorch takes no value but the default, or has deprecated it": """
        nn.ConvTranspose?d:padding_mode nn.Hardtanh:m??_value autograd.grad:only_inputs nn.*:*args
        autograd.Function:*args Tensor.atanh_:other
    """,
    "a layer is built in float32 and then cast to the dtype under test": "nn.*:dtype",
    "it takes the user's own objects": "nn.Transformer:custom_??coder",
    "a gap: no call that passes it is written": """
        complex:out conj_physical:out polar:out angle:out fft.*freq:out full:out eye:out l*space:out
        rand*:out normal:out multinomial:out bernoulli:out *mean:out var:out std:out *max:out *min:out
        sort:out topk:out kthvalue:out *median:out mode:out index_reduce:out triangular_solve:out svd:out
        *qr:out linalg.lu:out lu_*:out histogram:out narrow_copy:out frexp:out
        linalg.householder_product:out
        *empty*:dtype as_tensor:dtype Tensor.new_tensor:dtype rand*:dtype
        *empty*:requires_grad Tensor.new_tensor:requires_grad rand*:requires_grad
        optim.*:differentiable *.CyclicLR:last_epoch *.OneCycleLR:last_epoch *.SequentialLR:last_epoch
        optim.lr_scheduler.*:*_momentum *.ReduceLROnPlateau:threshold_mode *.ReduceLROnPlateau:eps
        Tensor.backward:create_graph Tensor.backward:inputs enable_grad:orig_func inference_mode:mode
        autograd.grad:retain_graph autograd.grad:allow_unused autograd.grad:is_grads_batched
        autograd.grad:materialize_grads utils.data.DataLoader:* nn.Module.*:* nn.init.calculate_gain:param
        nn.MultiheadAttention:add_bias_kv nn.utils.clip_grad_norm_:error_if_nonfinite svd:compute_uv
        lu_unpack:unpack_* stft:align_to_window istft:return_complex
    """,
}


def test_every_parameter_is_exercised_or_excused():
    results = Results(ROOT / "reports" / "baseline")
    by_api = guides(results, results.items())
    assert all(guide.passed is not None for guide in by_api.values())
    left = [f"{short_name(api)}:{name}" for api, one in by_api.items() for name in one.unexercised(results)]
    patterns = " ".join(EXCUSES.values()).split()
    assert [one for one in left if not any(fnmatchcase(one, pattern) for pattern in patterns)] == []
    assert [pattern for pattern in patterns if not any(fnmatchcase(one, pattern) for one in left)] == []
