"""The networks of tests/cuda/networks.hpp in PyTorch, with random weights and with their batch norms folded."""

import itertools

import torch
import torchvision
from torch import nn
from torch.fx.experimental.optimization import fuse
from torch.nn import functional


def conv(channels, filters, kernel=1, stride=1, groups=1):
    """Where TensorFlow's SAME would pad one end more, this pads both alike, which saves PyTorch a copy."""
    return nn.Conv2d(channels, filters, kernel, stride, kernel // 2, groups=groups)


def conv_relu(*arguments, **options):
    return nn.Sequential(conv(*arguments, **options), nn.ReLU())


def conv_silu(*arguments):
    return nn.Sequential(conv(*arguments), nn.SiLU())


class Residual(nn.Module):
    def __init__(self, *layers, shortcut=None):
        super().__init__()
        self.layers = nn.Sequential(*layers)
        self.shortcut = shortcut or nn.Identity()

    def forward(self, x):
        return self.shortcut(x) + self.layers(x)


class C2f(nn.Module):
    def __init__(self, channels, filters, bottlenecks=1, shortcuts=False):
        super().__init__()
        half = filters // 2
        bottleneck = Residual if shortcuts else nn.Sequential
        self.first = conv_silu(channels, filters)
        self.bottlenecks = nn.ModuleList(
            bottleneck(conv_silu(half, half, 3), conv_silu(half, half, 3)) for _ in range(bottlenecks)
        )
        self.last = conv_silu((2 + bottlenecks) * half, filters)

    def forward(self, x):
        parts = list(self.first(x).split(self.first[0].out_channels // 2, 1))
        for bottleneck in self.bottlenecks:
            parts.append(bottleneck(parts[-1]))
        return self.last(torch.cat(parts, 1))


class Sppf(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.first = conv_silu(channels, channels // 2)
        self.last = conv_silu(2 * channels, channels)

    def forward(self, x):
        parts = [self.first(x)]
        for _ in range(3):
            parts.append(functional.max_pool2d(parts[-1], 5, stride=1, padding=2))
        return self.last(torch.cat(parts, 1))


class Merge(nn.Module):
    """A step of the neck, which brings a level to the size of its neighbour and mixes the two."""

    def __init__(self, channels, lateral_channels):
        super().__init__()
        top_down = channels > lateral_channels
        self.resample = nn.Upsample(scale_factor=2) if top_down else conv_silu(channels, channels, 3, 2)
        self.mix = C2f(channels + lateral_channels, lateral_channels)

    def forward(self, x, lateral):
        return self.mix(torch.cat([self.resample(x), lateral], 1))


class Head(nn.Module):
    def __init__(self, channels, width, classes):
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(conv_silu(channels, hidden, 3), conv_silu(hidden, hidden, 3), conv(hidden, filters))
            for hidden, filters in ((width, width), (max(width, classes), classes))
        )

    def forward(self, x):
        return torch.cat([branch(x) for branch in self.branches], 1).flatten(2)


class Detector(nn.Module):
    """YOLOv8n's architecture, up to the heads' raw maps."""

    def __init__(self, width=16, classes=80):
        super().__init__()

        def stage(channels, bottlenecks):
            filters = 2 * channels
            return nn.Sequential(conv_silu(channels, filters, 3, 2), C2f(filters, filters, bottlenecks, shortcuts=True))

        small, medium, large = 4 * width, 8 * width, 16 * width
        self.c3 = nn.Sequential(conv_silu(3, width, 3, 2), stage(width, 1), stage(2 * width, 2))
        self.c4 = stage(small, 2)
        self.c5 = nn.Sequential(stage(medium, 1), Sppf(large))
        self.middle = Merge(large, medium)
        self.p3 = Merge(medium, small)
        self.p4 = Merge(small, medium)
        self.p5 = Merge(medium, large)
        self.heads = nn.ModuleList(Head(channels, small, classes) for channels in (small, medium, large))

    def forward(self, x):
        c3 = self.c3(x)
        c4 = self.c4(c3)
        c5 = self.c5(c4)
        middle = self.middle(c5, c4)
        p3 = self.p3(middle, c3)
        p4 = self.p4(p3, middle)
        p5 = self.p5(p4, c5)
        return torch.cat([head(level) for head, level in zip(self.heads, (p3, p4, p5), strict=True)], 2)


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.head_shape = (heads, width // heads)
        self.qkv = nn.Linear(width, 3 * width)
        self.projection = nn.Linear(width, width)

    def forward(self, x):
        q, k, v = self.qkv(x).reshape(1, -1, 3, *self.head_shape).permute(2, 0, 3, 1, 4).unbind()
        return self.projection(functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))


class VitTiny(nn.Module):
    def __init__(self, width=192):
        super().__init__()

        def norm():
            return nn.LayerNorm(width, eps=1e-6)

        def block():
            mlp = (nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
            return nn.Sequential(Residual(norm(), Attention(width, heads=3)), Residual(norm(), *mlp))

        self.patches = nn.Conv2d(3, width, 16, 16)
        self.class_token = nn.Parameter(torch.randn(1, 1, width))
        self.positions = nn.Parameter(torch.randn(1, 197, width))
        self.encoder = nn.Sequential(*(block() for _ in range(12)), norm())
        self.head = nn.Linear(width, 1000)

    def forward(self, x):
        x = torch.cat([self.class_token, self.patches(x).flatten(2).transpose(1, 2)], 1)
        return self.head(self.encoder(x + self.positions)[:, 0])


def classifier(layers, channels, classes):
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, classes), nn.Softmax(1))


def separable(channels, filters, stride=1):
    return nn.Sequential(conv_relu(channels, channels, 3, stride, groups=channels), conv_relu(channels, filters))


def keywords():
    stem = [nn.Conv2d(1, 64, (10, 4), stride=2, padding=(5, 1)), nn.ReLU()]
    return classifier(stem + [separable(64, 64) for _ in range(4)], 64, 12)


def resnet8():
    layers = [conv_relu(3, 16, 3)]
    for channels, filters in itertools.pairwise((16, 16, 32, 64)):
        stride = filters // channels
        shortcut = conv(channels, filters, 1, stride) if stride > 1 else None
        body = (conv_relu(channels, filters, 3, stride), conv(filters, filters, 3))
        layers += [Residual(*body, shortcut=shortcut), nn.ReLU()]
    return classifier(layers, 64, 10)


def wake_words():
    widths = itertools.pairwise((16, 32, 32, 64, 64, *[128] * 6, 256, 256))
    blocks = [separable(channels, filters, stride=filters // channels) for channels, filters in widths]
    return classifier([conv_relu(3, 8, 3, 2), separable(8, 16), *blocks], 256, 2)


def anomaly():
    widths = itertools.pairwise((640, *[128] * 4, 8, *[128] * 4))
    return nn.Sequential(*(nn.Sequential(nn.Linear(*pair), nn.ReLU()) for pair in widths), nn.Linear(128, 640))


def folded(name, **options):
    return lambda: fuse(torchvision.models.get_model(name, **options).eval())


PICTURE = (1, 3, 224, 224)
# What makes each network, and the shape of its input.
NETWORKS = {
    "Resnet18": (folded("resnet18"), PICTURE),
    "Resnet50": (folded("resnet50"), PICTURE),
    "MobilenetV2": (folded("mobilenet_v2"), PICTURE),
    "Squeezenet": (folded("squeezenet1_1"), PICTURE),
    "Googlenet": (folded("googlenet", aux_logits=False, init_weights=False), PICTURE),
    "Densenet121": (folded("densenet121"), PICTURE),
    "VitTiny": (VitTiny, PICTURE),
    "Detector": (Detector, (1, 3, 640, 640)),
    "Keywords": (keywords, (1, 1, 49, 10)),
    "Resnet8": (resnet8, (1, 3, 32, 32)),
    "WakeWords": (wake_words, (1, 3, 96, 96)),
    "Anomaly": (anomaly, (1, 640)),
}


def instantiate(name):
    """Gives the network and an input for it, in float on the CPU."""
    make, shape = NETWORKS[name]
    torch.manual_seed(0)
    model = make().eval().requires_grad_(False)
    # Fresh batch norms fold into biases of 0, which a peer could leave out.
    for tensor in model.state_dict().values():
        if tensor.dim() == 1:
            tensor += 0.01 * torch.rand_like(tensor)
    return model, torch.randn(shape)
