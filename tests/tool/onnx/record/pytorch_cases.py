"""Small PyTorch models, for what its two exporters really write."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional as fn


class Model(nn.Module):
    def __init__(self, run, layers):
        super().__init__()
        self.run = run
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, *inputs):
        return self.run(self, *inputs)


@dataclass
class Case:
    model: nn.Module
    shapes: tuple
    opsets: tuple
    dynamic: bool


CASES: dict[str, Case] = {}


def case(*shapes, opsets=(17,), dynamic=False, name=None, **layers) -> Callable:
    """`opsets` are those for the TorchScript exporter. With `dynamic`, the batch is symbolic."""

    def add(run):
        CASES[name or run.__name__] = Case(Model(run, layers), shapes, opsets, dynamic)

    return add


IMAGE = (1, 4, 6, 7)
SMALL = (1, 4, 2, 3)


@case(
    (1, 3, 9, 9),
    dynamic=True,
    opsets=(9, 17),
    stem=nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU6()),
    block=nn.Sequential(nn.BatchNorm2d(4), nn.ReLU(), nn.Conv2d(4, 4, 3, padding=1, groups=4)),
    pool=nn.MaxPool2d(2, ceil_mode=False),
    drop=nn.Dropout(),
    fc=nn.Linear(16, 3),
)
def classifier(m, x):
    x = m.stem(x)
    x = m.pool(x + m.block(x))
    return m.fc(m.drop(x.view(x.size(0), -1))).softmax(1)


@case(SMALL, opsets=(11, 20))
def activations(m, x):
    return fn.silu(x), fn.hardswish(x), fn.gelu(x), fn.gelu(x, approximate="tanh"), fn.mish(x), fn.hardsigmoid(x)


@case(SMALL, prelu=nn.PReLU(4), one=nn.PReLU())
def more_activations(m, x):
    return m.prelu(x), m.one(x), fn.selu(x), fn.celu(x, 2), fn.softplus(x, 2), fn.log_softmax(x, 1), fn.glu(x, 1)


@case(SMALL, opsets=(11, 17), norm=nn.LayerNorm(4), fc=nn.Linear(4, 4), gamma=nn.Parameter(torch.ones(4)))
def convnext(m, x):
    return x + (m.gamma * m.fc(m.norm(x.permute(0, 2, 3, 1)))).permute(0, 3, 1, 2)


@case(SMALL, group=nn.GroupNorm(2, 4), instance=nn.InstanceNorm2d(4, affine=True), lrn=nn.LocalResponseNorm(3, 0.5))
def norms(m, x):
    return m.group(x), m.instance(x), m.lrn(x), fn.normalize(x)


@case((1, 8, 4, 6), opsets=(9, 17), dynamic=True, conv=nn.Conv2d(4, 4, 1))
def shuffles(m, x):
    left, right = x.chunk(2, 1)
    x = torch.cat([left, m.conv(right)], 1)
    n, c, h, w = x.size()
    x = x.view(n, 2, c // 2, h, w).transpose(1, 2).contiguous().view(n, c, h, w)
    return fn.pixel_shuffle(x, 2), fn.pixel_unshuffle(x, 2)


@case(IMAGE, opsets=(19,))
def pools(m, x):
    return (
        fn.max_pool2d(x, 3, 2, ceil_mode=True),
        fn.max_pool2d(x, 2, 2, 1, ceil_mode=True),
        fn.avg_pool2d(x, 3, 2, 1),
        fn.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
        fn.avg_pool2d(x, 3, 2, 1, ceil_mode=True),
        fn.adaptive_avg_pool2d(x, (3, 1)),
        fn.adaptive_max_pool2d(x, 1),
    )


@case((1, 2, 6, 7), opsets=(11,), dynamic=True)
def resizes(m, x):
    return (
        fn.interpolate(x, scale_factor=2),
        fn.interpolate(x, (9, 5)),
        fn.interpolate(x, scale_factor=1.5, mode="bilinear"),
        fn.interpolate(x, (x.size(2) + 1, 4), mode="bilinear", align_corners=True),
    )


@case(IMAGE, opsets=(9, 10), up=nn.ConvTranspose2d(4, 2, 3, 2, 1, 1, groups=2))
def upsample(m, x):
    return fn.interpolate(x, scale_factor=2), m.up(x)


@case(IMAGE, opsets=(9, 13), conv=nn.Conv2d(4, 2, 3), mirror=nn.Conv2d(4, 2, 3, padding=1, padding_mode="reflect"))
def pads(m, x):
    return m.conv(fn.pad(x, (0, 1, 2, 1))), m.mirror(x), fn.max_pool2d(fn.pad(x, (1, 1, 1, 1)), 2)


@case(IMAGE, same=nn.Conv2d(4, 2, (2, 3), padding="same"), ring=nn.Conv2d(4, 2, 3, padding=1, padding_mode="circular"))
def odd_pads(m, x):
    return m.same(x), m.ring(x), fn.pad(x, (-1, 2, 1, -2), value=3.0), fn.pad(x, (2, 1, 0, 1), "replicate")


@case(IMAGE, opsets=(13,))
def indexing(m, x):
    return x[:, 1], x[:, [2, 1, 0]], x[..., ::2, 1:-1], x.flip(3), x[0, :, None, -1], torch.stack(x.unbind(1)[:2], -1)


@case(SMALL, opsets=(13,))
def assignments(m, x):
    y = x.sigmoid() * 2
    y[..., 1:2] = y[..., 1:2] * 3
    return y, torch.where(x > 0.5, x, y), (x > 0).float()


@case((1, 10, 3), conv=nn.Conv1d(3, 4, 3, dilation=2), norm=nn.BatchNorm1d(4), fc=nn.Linear(4, 2))
def causal(m, x):
    x = m.conv(fn.pad(x.transpose(1, 2), (4, 0)))
    return m.fc(m.norm(fn.max_pool1d(x, 2).mean(2))), fn.avg_pool1d(x, 2), fn.adaptive_avg_pool1d(x, 1)


@case((1, 2, 4, 5, 4), conv=nn.Conv3d(2, 3, 2), up=nn.ConvTranspose3d(3, 1, 2, 2))
def volume(m, x):
    return m.up(fn.max_pool3d(m.conv(x), 2))


@case((1, 2, 5, 5), (1, 2, 5, 5), tower=nn.Sequential(nn.Conv2d(2, 3, 3), nn.Flatten(), nn.Linear(27, 4)))
def twins(m, a, b):
    a, b = m.tower(a), m.tower(b)
    return (a - b).abs(), torch.max(a, b).argmax(1)


@case(IMAGE, reduce=nn.Conv2d(4, 2, 1), expand=nn.Linear(2, 4), spatial=nn.Conv2d(2, 1, 3, padding=1))
def gates(m, x):
    gate = m.expand(m.reduce(fn.adaptive_avg_pool2d(x, 1)).flatten(1)).sigmoid()
    x = x * gate.view(1, 4, 1, 1).expand_as(x)
    return x * m.spatial(torch.cat([x.mean(1, keepdim=True), x.max(1, keepdim=True)[0]], 1)).sigmoid()


@case((1, 2, 3, 4), box=nn.Conv2d(2, 6, 1), grid=nn.Parameter(torch.ones(1, 1, 3, 4, 2)))
def detector(m, x):
    y = m.box(x).view(1, 2, 3, 3, 4).permute(0, 1, 3, 4, 2).sigmoid()
    xy, rest = y.split((2, 1), 4)
    return torch.cat([(xy * 2 + m.grid) * 8, (rest * 2) ** 2], 4).view(1, -1, 3)


@case(
    (1, 2, 4, 4),
    patches=nn.Conv2d(2, 4, 2, 2),
    token=nn.Parameter(torch.ones(1, 1, 4)),
    attention=nn.MultiheadAttention(4, 2, batch_first=True),
)
def attention(m, x):
    x = torch.cat([m.token.expand(x.size(0), -1, -1), m.patches(x).flatten(2).transpose(1, 2)], 1)
    return m.attention(x, x, x, need_weights=False)[0][:, 0]
