"""The Paddle port with one line copied from PyTorch as it stood."""

import paddle.nn.functional as F
import reid_paddle


class Backbone(reid_paddle.Backbone):
    def forward(self, images):
        x = F.relu(self.norm1(self.conv1(images)))
        x = F.avg_pool2d(x, 3, stride=2, padding=1)
        return F.relu(self.conv2(x)).mean((2, 3))


def sgd():
    model = reid_paddle.Reid()
    model.backbone = Backbone()
    return model, reid_paddle.momentum(model)
