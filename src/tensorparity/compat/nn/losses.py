"""Loss and distance layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorparity.compat.core.tensor import Tensor
from tensorparity.compat.nn.declaring import F, Family, variant
from tensorparity.compat.nn.module import Module, layer


class _Unprinted(Module):
    def __init__(self) -> None:
        super().__init__()

    def extra_repr(self) -> str:
        return ""


def _legacy_reduction(size_average: bool | None, reduce: bool | None) -> str:
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


@layer("loss")
class _Loss(_Unprinted):
    def __init__(self, size_average: Any = None, reduce: Any = None, reduction: str = "mean") -> None:
        super().__init__()
        is_legacy = size_average is not None or reduce is not None
        self.reduction = _legacy_reduction(size_average, reduce) if is_legacy else reduction


@layer("loss")
class _WeightedLoss(_Loss):
    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Any = None,
        reduce: Any = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)


_REDUCING = dict(size_average=None, reduce=None, reduction="mean")
_CLASSIFYING = dict(weight=None, size_average=None, ignore_index=-100, reduce=None, reduction="mean")

loss = Family("loss", _Loss, "input target")
loss("L1Loss", "l1_loss")
loss("MSELoss", "mse_loss")
loss("SoftMarginLoss", "soft_margin_loss")
loss("MultiLabelMarginLoss", "multilabel_margin_loss")
loss("SmoothL1Loss", "smooth_l1_loss", **_REDUCING, beta=1.0)
loss("HuberLoss", "huber_loss", reduction="mean", delta=1.0)
loss("KLDivLoss", "kl_div", **_REDUCING, log_target=False)
loss("HingeEmbeddingLoss", "hinge_embedding_loss", margin=1.0, **_REDUCING)

weighted = Family("loss", _WeightedLoss, "input target")
weighted("BCELoss", "binary_cross_entropy")
weighted("MultiLabelSoftMarginLoss", "multilabel_soft_margin_loss")
weighted("CrossEntropyLoss", "cross_entropy", **_CLASSIFYING, label_smoothing=0.0)
weighted("MultiMarginLoss", "multi_margin_loss", p=1, margin=1.0, weight=None, **_REDUCING)
variant("loss", "NLLLoss2d", weighted("NLLLoss", "nll_loss", **_CLASSIFYING))

of_pairs = Family("loss", _Loss, "input1 input2 target")
of_pairs("CosineEmbeddingLoss", "cosine_embedding_loss", margin=0.0, **_REDUCING)
of_pairs("MarginRankingLoss", "margin_ranking_loss", margin=0.0, **_REDUCING)

Family("loss", _Loss, "anchor positive negative")(
    "TripletMarginLoss", "triplet_margin_loss", margin=1.0, p=2.0, eps=1e-6, swap=False, **_REDUCING
)
Family("loss", _Loss, "log_probs targets input_lengths target_lengths")(
    "CTCLoss", "ctc_loss", blank=0, reduction="mean", zero_infinity=False
)
Family("loss", _Loss, "input target var")(
    "GaussianNLLLoss", "gaussian_nll_loss", True, full=False, eps=1e-6, reduction="mean"
)

distance = Family("distance", _Unprinted, "x1 x2")
distance("CosineSimilarity", "cosine_similarity", dim=1, eps=1e-8)


@layer("distance")
class PairwiseDistance(Module):
    def __init__(self, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> None:
        super().__init__()
        self.norm, self.eps, self.keepdim = p, eps, keepdim

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return F.pairwise_distance(x1, x2, self.norm, self.eps, self.keepdim)


@layer("loss")
class BCEWithLogitsLoss(_Loss):
    def __init__(
        self,
        weight: Tensor | None = None,
        size_average: Any = None,
        reduce: Any = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.register_buffer("weight", weight)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(
            input, target, self.weight, pos_weight=self.pos_weight, reduction=self.reduction
        )


@layer("loss")
class PoissonNLLLoss(_Loss):
    def __init__(
        self,
        log_input: bool = True,
        full: bool = False,
        size_average: Any = None,
        eps: float = 1e-8,
        reduce: Any = None,
        reduction: str = "mean",
    ) -> None:
        super().__init__(size_average, reduce, reduction)
        self.log_input, self.full, self.eps = log_input, full, eps

    def forward(self, log_input: Tensor, target: Tensor) -> Tensor:
        return F.poisson_nll_loss(
            log_input, target, self.log_input, self.full, eps=self.eps, reduction=self.reduction
        )


@layer("loss")
class TripletMarginWithDistanceLoss(_Loss):
    def __init__(
        self,
        *,
        distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
        margin: float = 1.0,
        swap: bool = False,
        reduction: str = "mean",
    ) -> None:
        super().__init__(reduction=reduction)
        if margin <= 0:
            raise ValueError(f"the margin must be positive, not {margin}")
        self.distance_function = PairwiseDistance() if distance_function is None else distance_function
        self.margin, self.swap = margin, swap

    def forward(self, anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        options = {name: getattr(self, name) for name in ("distance_function", "margin", "swap", "reduction")}
        return F.triplet_margin_with_distance_loss(anchor, positive, negative, **options)
