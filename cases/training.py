"""Two whole steps of re-identification training.

The sampler repeats the images of an identity that has too few. Their distances tie, so the first loss can
be right while its gradient, and with it the second loss, is not.
"""

import numpy as np

from tensorparity import FLOORED, UNIT, Domain, constant, scenario, tensor
from tensorparity.sampler import RandomIdentitySampler

IDENTITIES = np.array([0, 0, 1, 1, 1, 2, 2])
BATCH = list(RandomIdentitySampler([(None, int(i), 0) for i in IDENTITIES], num_instances=4, seed=1))
LABELS = IDENTITIES[BATCH]


def batch_hard_triplet_loss(F, features, others):
    differences = features.unsqueeze(1) - features.unsqueeze(0)
    squares = (differences * differences).sum(2)
    total = 0
    for positives, negatives in zip(squares - 1000 * others, squares + 1000 * (1 - others), strict=True):
        total = total + F.relu((positives.max() + 1e-12).sqrt() - (negatives.min() + 1e-12).sqrt() + 0.3)
    return total / len(features)


@scenario(
    "torch.optim.SGD",
    tolerance=FLOORED,
    images=tensor("7 1 3 3", Domain(-2.0, 2.0)),
    kernel=tensor("3 1 2 2", UNIT),
    classifier=tensor("3 3", UNIT),
    batch=constant(BATCH, "int64"),
    others=constant(1.0 * (LABELS[:, None] != LABELS)),
    one_hot=constant(np.eye(3)[LABELS]),
)
def re_identification_training(torch, F, own, images, kernel, classifier, batch, others, one_hot):
    convolution, head = torch.nn.Conv2d(1, 3, 2, bias=False), torch.nn.Linear(3, 3, bias=False)
    convolution.load_state_dict({"weight": kernel})
    head.load_state_dict({"weight": classifier})
    network = torch.nn.Sequential(
        convolution,
        torch.nn.BatchNorm2d(3),
        torch.nn.ReLU(),
        torch.nn.AdaptiveAvgPool2d(1),
        torch.nn.Flatten(),
    )
    optimizer = torch.optim.SGD(
        [*network.parameters(), *head.parameters()], lr=0.1, momentum=0.9, weight_decay=5e-4
    )
    smoothed_labels = one_hot * 0.9 + 0.1 / 3
    losses = []
    for _ in range(2):
        features = network(images[batch])
        loss = batch_hard_triplet_loss(F, features, others)
        loss = loss - (smoothed_labels * F.log_softmax(head(features), 1)).sum(1).mean()
        optimizer.zero_grad()
        own.backward(loss, optimizer)
        optimizer.step()
        losses.append(loss)
    return losses, convolution.weight
