"""Reported faults that the generated calls reach with no case written for them.

`compat/programs/reported_faults.py` has the right values of the reported inputs.
"""

import numpy as np
import pytest

from tensorparity.case.calls import listed_spellings, sample_of

# The framework, the case, a part of the call, and what explains it as written.
ROWS = """
paddle | F.conv2d-calls | padding='same', dilation=2 | same-padding-drops-dilation
paddle | F.cross_entropy-calls | weight=weight, label_smoothing | soft-labels-are-weighted-by-row
paddle | F.pad-calls | (-1, 1, -2, 1), mode='circular' | circular-pad-wraps-before-cropping
jittor | F.conv3d-calls | weight, groups=2) | grouped-conv3d-mixes-up-its-axes
paddle | nn.BatchNorm1d-calls | (4, track_running_stats=False) | lacks-layer-names
jittor | take_along_dim-calls | dim=1)  # x: 1 5 | lacks-scatter-names
jittor | std-whole | (x, False) | orders-options-otherwise
paddle | Tensor.flip-calls | dims=(0,) | says-axis-for-dim
paddle | kthvalue-calls | (x, 2, dim=0) | says-axis-for-dim
paddle | searchsorted-calls | x, out_int32=True) |
paddle | F.silu-calls | (x, True) |
paddle | arange-end | (3.0, requires_grad=True) |
paddle | F.avg_pool3d-calls | (x, 3, padding=1) | average-pool-leaves-out-the-padding
jittor | nn.AvgPool2d-calls | padding=1, count_include_pad=False | average-pool-divides-by-the-kernel
jittor | nn.UpsamplingBilinear2d-factor | scale_factor=2 | bilinear-layer-does-not-align-corners
jittor | nn.KLDivLoss-calls | (reduction='batchmean') | kl-div-of-a-zero-target
paddle | Tensor.__getitem__-calls | x[None, :, i] | new-axis-shifts-an-index
paddle | Tensor.__getitem__-calls | ; x[:, i] | indexes-the-wrong-axis-of-a-view
paddle | Tensor.__setitem__-views | whole[0] | autograd-misses-writes-to-a-view
jittor | Tensor.__setitem__-views | reshape(-1) | has-no-views
paddle | nn.ReLU-calls | (True) | reads-inplace-as-a-name
jittor | nn.ReLU-calls | inplace=True | layers-lack-keywords
paddle | F.binary_cross_entropy-calls | (x, target) | targets-get-no-gradient
paddle | F.kl_div-calls | (x, target) | targets-get-no-gradient
paddle | Tensor.unfold-calls | (0, 3, 1)  # x: 5 | unfold-gradient-drops-overlaps
paddle | F.scaled_dot_product_attention-calls | (query, key, value) | attention-has-heads-third
paddle | F.avg_pool1d-calls | 0, True) | orders-options-otherwise
paddle | split-calls | (whole, 5) | split-counts-parts
paddle | F.smooth_l1_loss-calls | target, beta=0.25 | smooth-l1-is-huber
paddle | F.cross_entropy-calls | weight=weight)  # target: 3 4 | cross-entropy-takes-other-targets
paddle | nn.LSTM-calls | (3, 2) | recurrent-layers-are-batch-first
paddle | nn.TransformerEncoderLayer-calls | dropout=0.0) | transformers-are-batch-first
jittor | nn.GRU-calls | (3, 2, batch_first=True) | batch-first-output-is-time-first
paddle | optim.SGD-calls | 0.01}], lr=0.05), w, v, 1 | has-no-optim
jittor | optim.Adam-calls | [w, v], lr=0.05), w, v, 2 | adam-counts-backward-calls
jittor | nn.CrossEntropyLoss-holds-weight | weight=held | every-variable-is-a-parameter
paddle | autocast-linear | dtype=torch.bfloat16) | autocast-does-nothing-on-the-cpu
torch | F.interpolate-2d-factor | (x, scale_factor=(2.2, 1.0)) | nearest-rounds-a-factor-to-two
"""


@pytest.mark.parametrize("row", ROWS.strip().splitlines())
@np.errstate(all="ignore")
def test_a_generated_call_meets_the_fault_and_the_library_is_right(harness, row):
    framework, name, part, cause = map(str.strip, row.split("|"))
    case = harness.catalogue.cases[name]
    samples = [
        sample_of(case, one, "float32") for text, one in listed_spellings(case).items() if part in text
    ]
    assert samples
    (target,) = [target for target in harness.settings.targets if target.framework == framework]
    expected = [harness.reference(sample.call, "float32").expect([sample])[0] for sample in samples]
    examples = harness.engine.trial(case, "float32", target).run(expected)
    causes = {mismatch.known for example in examples for mismatch in example.as_written.mismatches}
    assert all(causes)
    assert f"{framework}-{cause}" in causes if cause else not causes
    assert framework == "torch" or {example.rewritten.outcome for example in examples} == {"same"}
