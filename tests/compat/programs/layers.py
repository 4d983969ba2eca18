"""Each layer class: what it holds, how it prints, and what it computes."""

import inspect

import torch
from support_programs import gradients, values
from torch import nn
from torch.nn import functional as F

WITHOUT_ARGUMENTS = """Identity Flatten ReLU ReLU6 SELU SiLU Mish Hardsigmoid Hardswish Sigmoid Tanh
    LogSigmoid Softsign Tanhshrink LeakyReLU ELU CELU GELU GLU Softplus Hardshrink Softshrink Softmax Softmin
    LogSoftmax Softmax2d RReLU Hardtanh PReLU Dropout Dropout1d Dropout2d Dropout3d AlphaDropout
    FeatureAlphaDropout CosineSimilarity PairwiseDistance L1Loss MSELoss SoftMarginLoss MultiLabelMarginLoss
    SmoothL1Loss HuberLoss KLDivLoss HingeEmbeddingLoss BCELoss BCEWithLogitsLoss MultiLabelSoftMarginLoss
    CrossEntropyLoss MultiMarginLoss NLLLoss CosineEmbeddingLoss MarginRankingLoss TripletMarginLoss CTCLoss
    TripletMarginWithDistanceLoss GaussianNLLLoss PoissonNLLLoss""".split()
OF_ONE_SIZE = """MaxPool AvgPool MaxUnpool AdaptiveAvgPool AdaptiveMaxPool ZeroPad ReflectionPad
    ReplicationPad CircularPad BatchNorm InstanceNorm""".split()
OTHERS = """Linear(2, 3); Linear(2, 3, False, dtype=torch.float64); Bilinear(2, 3, 4); Unflatten(1, (2, 2))
    ReLU(True); LeakyReLU(0.2, True); GELU('tanh'); Threshold(1, 2); Softmax(1); Dropout(0.1, True)
    Conv2d(4, 6, (3, 1), 2, (1, 0), 2, 2, False, 'reflect'); Conv1d(2, 3, 4, padding='same')
    ConvTranspose2d(4, 6, 3, 2, 1, 1, 2, False, 2); MaxPool2d(3, 2, 1, ceil_mode=True); AvgPool2d(3, 1, 1)
    BatchNorm2d(3, affine=False); BatchNorm2d(3, momentum=None, track_running_stats=False); SyncBatchNorm(3)
    BatchNorm1d(3, bias=False); InstanceNorm2d(3, affine=True, track_running_stats=True); GroupNorm(2, 4)
    LayerNorm([2, 3], bias=False); LayerNorm(3, elementwise_affine=False); RMSNorm(3); LocalResponseNorm(3)
    Embedding(5, 2, -1, 1.0); EmbeddingBag(5, 2, mode='sum'); Upsample(scale_factor=2, mode='bilinear')
    UpsamplingNearest2d(4); UpsamplingBilinear2d(scale_factor=(2, 3)); PixelShuffle(2); PixelUnshuffle(2)
    ChannelShuffle(2); Fold((4, 4), 2); Unfold(2, stride=2); MSELoss(False); L1Loss(reduce=False)
    CrossEntropyLoss(torch.ones(3), ignore_index=0); BCEWithLogitsLoss(pos_weight=torch.ones(3))
    RNN(2, 3, 2, 'relu', False); GRU(2, 3, 2, dropout=0.5); LSTM(2, 3, 2, bidirectional=True, proj_size=1)
    RNNCell(2, 3, False, 'relu'); LSTMCell(2, 3); GRUCell(2, 3); DataParallel(nn.Linear(2, 3))
    MultiheadAttention(4, 2); MultiheadAttention(4, 2, 0.1, False, True, kdim=3); Transformer(4, 2, 1, 2, 3)
    TransformerEncoderLayer(4, 2, 3, activation=nn.GELU(), bias=False); TransformerDecoderLayer(4, 2, 3)"""
EVERY_LAYER = [
    *(f"{name}()" for name in WITHOUT_ARGUMENTS),
    *(f"{name}{n}d(2)" for name in OF_ONE_SIZE for n in (1, 2, 3)),
    *(f"{name}{n}d(2, 3)" for name in ("ConstantPad", "LPPool") for n in (1, 2, 3)),
    *(f"{name}{n}d(2, 4, 3)" for name in ("Conv", "ConvTranspose") for n in (1, 2, 3)),
    *(text.strip() for text in OTHERS.replace("\n", ";").split(";")),
]
# Each option that a layer may keep. The library may keep more than PyTorch does.
OPTIONS = """in_features out_features in1_features in2_features in_channels out_channels kernel_size stride
    padding dilation transposed output_padding groups padding_mode inplace p dim start_dim end_dim
    unflattened_size negative_slope alpha beta threshold value approximate lambd lower upper min_val max_val
    num_parameters init eps keepdim reduction margin delta log_target ignore_index label_smoothing swap blank
    zero_infinity full log_input return_indices ceil_mode count_include_pad divisor_override output_size
    norm_type num_features momentum affine track_running_stats num_groups num_channels normalized_shape
    elementwise_affine size k num_embeddings embedding_dim padding_idx max_norm scale_grad_by_freq sparse mode
    include_last_offset scale_factor align_corners upscale_factor downscale_factor input_size hidden_size
    num_layers batch_first dropout bidirectional proj_size nonlinearity embed_dim num_heads head_dim kdim vdim
    add_zero_attn bias_k norm_first d_model nhead weight bias running_mean norm device_ids training""".split()


def made(text):
    return eval(f"nn.{text}")


def described(layer):
    kept = {name: getattr(layer, name) for name in OPTIONS if hasattr(layer, name)}
    options = {k: repr(v) for k, v in kept.items() if not isinstance(v, torch.Tensor | nn.Module)}
    state = [(key, tuple(value.shape), str(value.dtype)) for key, value in layer.state_dict().items()]
    return str(options), str(state), " ".join(name for name, _ in layer.named_parameters())


def check_attributes_and_state_of_every_layer():
    return {text: described(made(text)) for text in EVERY_LAYER}


def check_signatures_of_every_layer():
    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return str([(p.name, p.kind, p.default) for p in found if p.name != "activation"])

    classes = {text.partition("(")[0] for text in EVERY_LAYER} | {
        "LazyLinear",
        "LazyConv2d",
        "LazyBatchNorm1d",
    }
    return {
        name: (parameters(getattr(nn, name).__init__), parameters(getattr(nn, name).forward))
        for name in sorted(classes)
    }


def check_text_of_common_layers():
    rare = ("Threshold", "Hardshrink", "Softshrink", "LocalResponseNorm", "RNNCell")
    return {text: repr(made(text)) for text in EVERY_LAYER if not text.startswith(rare)}


def check_base_classes():
    from torch.nn.common_types import _size_2_t
    from torch.nn.modules.batchnorm import _BatchNorm
    from torch.nn.modules.conv import _ConvNd
    from torch.nn.modules.loss import _Loss, _WeightedLoss
    from torch.nn.modules.utils import _ntuple, _pair

    bases = _BatchNorm, _ConvNd, _Loss, _WeightedLoss, nn.Conv2d, nn.Hardtanh, nn.ConstantPad2d, nn.RNNBase
    classes = [getattr(nn.modules, text.partition("(")[0], object) for text in EVERY_LAYER]
    table = ["".join(str(int(issubclass(cls, base))) for base in bases) for cls in classes]
    return table, _pair(3), _ntuple(3)([1, 2]), len(_size_2_t.__args__)


def check_bad_options_raise():
    bad = """Conv2d(3, 4, 1, groups=2); Conv2d(1, 1, 3, 2, 'same'); Conv1d(1, 1, 1, padding_mode='edge')
        ConvTranspose2d(1, 1, 1, padding_mode='reflect'); Dropout(2); GroupNorm(2, 3); Embedding(2, 2, 2)
        ReLU(1, 2); Tanh(True); Threshold(); Hardtanh(1, 0); GRU(2, 3, proj_size=1); LSTM(2, 0)
        RNN(2, 2, nonlinearity='gelu'); MultiheadAttention(4, 3)
        TransformerEncoderLayer(4, 2, activation='x')
        BatchNorm2d(2)(values(2, 2)); InstanceNorm1d(2, affine=True)(values(1, 3, 4)); MSELoss(margin=1)"""
    found = {}
    for text in bad.replace("\n", ";").split(";"):
        try:
            found[text] = made(text.strip())
        except Exception as error:
            found[text] = type(error).__name__
    return found


def check_layers_pass_their_options_on():
    x, y = values(2, 4, 4, 4), values(2, 4, 4, 4)
    labels = torch.tensor([0, 3])
    on_images = """LeakyReLU(0.3); Softplus(2, 1); Hardtanh(-0.2, 0.4); Softmax(1); RReLU(0.1, 0.3).eval()
        MaxPool2d(3, 2, 1); AvgPool2d(3, 2, 1, count_include_pad=False); AdaptiveAvgPool2d(1)
        Dropout2d().eval()
        ZeroPad2d((1, 0, 2, 0)); ReflectionPad2d(1); Upsample(scale_factor=2); PixelShuffle(2)"""
    return (
        [made(text.strip())(x) for text in on_images.replace("\n", ";").split(";")],
        [loss(x, y) for loss in (nn.MSELoss(False), nn.SmoothL1Loss(beta=0.3), nn.CosineSimilarity(2))],
        nn.CrossEntropyLoss(values(4).abs(), reduction="sum")(input=values(2, 4), target=labels),
        nn.BCEWithLogitsLoss(pos_weight=values(4).abs())(x, y.sigmoid()),
    )


def check_functions_take_the_options_of_their_layers():
    """Without a kernel: each layer's call must fit the signature of PyTorch's function."""
    fitting = []

    def recorder(name, function):
        def record(*args, **kwargs):
            if inspect.isfunction(function) and "*args" not in str(inspect.signature(function)):
                inspect.signature(function).bind(*args, **kwargs)
            fitting.append(name)

        return record

    plain = [text for text in EVERY_LAYER if "Pool" in text or text.endswith("Loss()")]
    before = dict(vars(F))
    names = [name for name in before if callable(before[name]) and ("pool" in name or name.endswith("_loss"))]
    names += ["kl_div", "cross_entropy", "binary_cross_entropy", "binary_cross_entropy_with_logits"]
    vars(F).update({name: recorder(name, before[name]) for name in names})
    try:
        for layer in map(made, plain):
            inputs = inspect.signature(layer.forward).parameters
            layer(*[None] * len(inputs))
    finally:
        vars(F).update(before)
    return " ".join(fitting)


def filled(layer):
    layer.load_state_dict({key: values(*value.shape) for key, value in layer.state_dict().items()})
    return layer


def check_convolution_padding_and_output_size():
    x = values(1, 2, 5).requires_grad_()
    same = filled(nn.Conv1d(2, 2, 4, padding="same", padding_mode="circular"))(x)
    return same, gradients(same, x), filled(nn.ConvTranspose1d(2, 2, 3, 2, 1))(x, output_size=[10])


def check_batch_norm_averages_without_momentum():
    layer, untracked = nn.BatchNorm1d(2, momentum=None), nn.BatchNorm1d(2, track_running_stats=False).eval()
    for _ in range(3):
        layer(values(4, 2))
    return layer.state_dict(), layer.eval()(values(4, 2)), untracked(values(4, 2))


def check_batch_norm_takes_an_old_checkpoint():
    layer = nn.BatchNorm1d(2)
    state = {key: values(2) for key in ("weight", "bias", "running_mean", "running_var")}
    converted = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(layer))[0]
    return repr(layer.load_state_dict(state)), type(converted).__name__, converted.state_dict()


def check_embeddings():
    table, ids = values(4, 2), torch.tensor([[0, 3], [1, 1]])
    frozen, bag = (
        nn.Embedding.from_pretrained(table),
        nn.EmbeddingBag.from_pretrained(table, False, mode="sum"),
    )
    return frozen(ids), frozen.weight.requires_grad, bag(ids), nn.Embedding(4, 2, -1).weight[3]


def check_lazy_layers():
    model = nn.Sequential(nn.LazyConv1d(4, 2, groups=2), nn.LazyBatchNorm1d(), nn.Flatten(), nn.LazyLinear(3))
    loaded = nn.Sequential(
        nn.LazyConv1d(4, 2, groups=2), nn.LazyBatchNorm1d(), nn.Flatten(), nn.LazyLinear(3)
    )
    early = list(model.parameters())
    model(values(2, 6, 3))
    loaded.load_state_dict(model.state_dict())
    return repr(model), [tuple(p.shape) for p in early], torch.equal(loaded[3].weight, model[3].weight)


def check_initialisers():
    sparse = nn.init.sparse_(torch.empty(10, 3), 0.25)
    return (
        nn.init.dirac_(torch.empty(4, 3, 3), 2),
        (sparse == 0).sum(0),
        nn.init._calculate_fan_in_and_fan_out(torch.empty(4, 3, 2)),
        nn.init.constant(torch.empty(2), 3),
        nn.init.calculate_gain("leaky_relu", 0.2),
    )
