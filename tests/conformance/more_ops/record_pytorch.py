"""Records the cases of pytorch_test.cpp. The fixtures are from PyTorch 2.16."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

import torch
from recorder import long_rows, save, values, with_nan
from torch import nn
from torch.nn import functional


def function(name: str, run: Callable[..., torch.Tensor], *shapes: Sequence[int], scale: float = 4.0) -> None:
    inputs = [values(f"{name}{index}", shape, scale) for index, shape in enumerate(shapes)]
    save(f"pytorch_{name}", inputs, {}, run(*map(torch.from_numpy, inputs)).numpy())


def model(
    name: str, shape: Sequence[int], channels_last: bool = False, scale: float = 1.0, **layers: nn.Module
) -> None:
    """With `channels_last`, the input is saved transposed, for a network that is declared in the other layout."""
    network = nn.Sequential(OrderedDict(layers)).eval()
    weights = {key: tensor.numpy() for key, tensor in network.state_dict().items()}
    for key, tensor in weights.items():
        tensor[...] = values(key, tensor.shape)
    x = values(name, shape) * scale
    with torch.no_grad():
        expected = network(torch.from_numpy(x)).numpy()
    save(f"pytorch_{name}", [x.transpose(0, 2, 3, 1) if channels_last else x], weights, expected)


def reductions(x: torch.Tensor) -> torch.Tensor:
    return torch.cat([x.sum((2, 3)), x.amax((2, 3)), x.amin((2, 3)), x.flatten(2).prod(2)], 1)


def arithmetic(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return torch.cat([x / y, torch.maximum(x, y), torch.minimum(x, y), 2 / x, 1 - x, x / 3], 1)


def curves(x: torch.Tensor) -> torch.Tensor:
    return torch.cat(
        [functional.gelu(x, approximate="tanh"), x.clamp(-1.5, 2.5), x.exp(), functional.hardsigmoid(x)], 1
    )


def math(x: torch.Tensor) -> torch.Tensor:
    halves = (x * 2).floor() / 2
    functions = [functional.softplus(x), functional.mish(x), x.abs().sqrt(), x.abs().log(), x.erf(), x.sin(), x.cos()]
    return torch.cat([*functions, x.ceil(), halves.round(), x**2, x**3, x.abs() ** -0.5, x.abs() ** 1.3], 1)


def by_factor(x: torch.Tensor, factor: tuple[float, float]) -> torch.Tensor:
    modes = [("nearest", None), ("nearest-exact", None), ("bilinear", False), ("bilinear", True)]
    resized = [functional.interpolate(x, scale_factor=factor, mode=mode, align_corners=ends) for mode, ends in modes]
    return torch.cat(resized, 1)


class Gate(nn.Module):
    """Squeeze and excitation, with the gate as the first factor."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.fc = nn.Linear(channels, channels)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.fc(x.mean((2, 3))).sigmoid().view(len(x), -1, 1, 1) * x


class Positions(nn.Module):
    """Adds a learned value for each time and feature."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(shape))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.table


def not_a_number() -> None:
    x = torch.from_numpy(with_nan("nan_maxima", (2, 20, 6, 8)))
    pooled = functional.max_pool2d(x, 2)
    pools = [pooled, functional.max_pool2d(x, 3, 2, 1, ceil_mode=True), functional.adaptive_max_pool2d(x, (3, 4))]
    maxima = torch.cat([y.flatten(1).float() for y in [*pools, x.amax(3), x.argmax(3)]], 1)
    save("pytorch_nan_maxima", [x.numpy()], {}, maxima.numpy())
    save("pytorch_nan_maxima_channels_last", [x.permute(0, 2, 3, 1).numpy()], {}, pooled.permute(0, 2, 3, 1).numpy())
    save("pytorch_nan_argmax_of_long_rows", [long_rows()], {}, torch.from_numpy(long_rows()).argmax(1, True).numpy())

    x = torch.tensor([[torch.nan, torch.inf, -torch.inf] * 8])
    clips = [x.relu(), functional.relu6(x), functional.leaky_relu(x, 0.25), functional.elu(x), x.sigmoid(), x.tanh()]
    others = [functional.hardsigmoid(x), functional.softplus(x), x.abs(), x.exp(), x.erf()]
    save("pytorch_nan_activations", [x.numpy()], {}, torch.cat(clips + others, 1).numpy())

    model(
        "nan_picture",
        (1, 3, 6, 6),
        scale=torch.nan,
        stem=nn.Conv2d(3, 8, 3),
        pool=nn.MaxPool2d(2),
        act=nn.ReLU(),
        flat=nn.Flatten(),
        fc=nn.Linear(32, 4),
        out=nn.Softmax(1),
    )


def given(name: str, inputs: Sequence[torch.Tensor], results: Sequence[torch.Tensor]) -> None:
    save(f"pytorch_{name}", [x.float().numpy() for x in inputs], {}, torch.cat([y.float() for y in results], 1).numpy())


def every_pair(numbers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return numbers.repeat_interleave(len(numbers))[None], numbers.repeat(len(numbers))[None]


def integers() -> None:
    low, high = -(2**31), 2**31 - 1
    a, b = every_pair(torch.tensor([low, -16777217, -7, -2, -1, 0, 1, 3, 16777216, 16777217, high]))
    # PyTorch refuses a divisor of 0, so those results are NumPy's: 0. In 64 bits nothing else traps.
    by, fine = b.where(b != 0, 1), b != 0
    results = [a + b, a - b, a * b, a.div(by, rounding_mode="trunc") * fine, a // by * fine, a % by, a.fmod(by)]
    results += [a.maximum(b), a.minimum(b), 16777217 - a, a.where(a < b, 16777217), a == 16777217]
    x = torch.cat([y.int() for y in results], 1)
    given("integers", [a >> 16, a & 65535, b >> 16, b & 65535], [x & 255, x >> 8 & 255, x >> 16 & 255, x >> 24])


def exact() -> None:
    inf, nan = torch.inf, torch.nan
    a, b = every_pair(torch.tensor([-inf, -1, -0.0, 0, 1e-30, 2.5, 3e38, inf, nan]))
    p, q = a < b, a > 0
    tests = [a == b, a != b, p, a <= b, a > b, a >= b, a > 2.5, a == -inf, a.isnan(), a.isinf()]
    given("comparisons", [a, b], [*tests, p & q, p | q, p ^ q, ~p, a.bool()])
    picks = [a.where(p, b), torch.where(a.isnan(), 0, a), a.where(b > 0, -inf), torch.where(a == b, 1, nan)]
    given("selections", [a, b], [*picks, a - inf])
    function("selection_by_a_mask", lambda x, m, f: x.relu().where(m > 0, f), (2, 5, 3, 7), (1, 1, 3, 7), (1, 5, 1, 1))
    a, b = (torch.from_numpy(values(name, (1, 45), 4)) for name in ("dividends", "divisors"))
    given("remainders", [a, b], [a % b, a.fmod(b), a % -0.75, a.abs() ** b, 2**b])
    integers()
    x = torch.from_numpy(values("rare_functions", (1, 37), 1.5))
    names = ["log1p", "expm1", "tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh"]
    near_zero = [(x * 1e-9).log1p() * 1e9, (x * 1e-9).expm1() * 1e9]
    given("rare_functions", [x], [getattr(torch, name)(x) for name in names] + near_zero)
    x = torch.tensor([[0, 1e-20, 0.4, 0.42, 0.49, 0.51, 2.4, 2.5, 20, 89, 90, 1e7, 1e9, 3e38, inf, nan]])
    x = torch.cat([x, -x], 1)
    wide = x.double()  # In float, PyTorch's vectors overflow before the result does.
    given("far_values", [x], [wide.sinh(), wide.cosh(), x.atan(), wide.fmod(0.75), torch.tensor(3.0).fmod(x)])


def main() -> None:
    not_a_number()
    exact()
    model("sequence", (2, 5, 3), mix=nn.Linear(3, 4), flat=nn.Flatten(), fc=nn.Linear(20, 2))
    model("square_positions", (2, 3, 3), at=Positions(3, 3), mix=nn.Linear(3, 3), flat=nn.Flatten(), fc=nn.Linear(9, 2))
    function("reductions", reductions, (2, 5, 2, 3), scale=2.0)
    function("argmax_first_of_equals", lambda x: x.clamp(-1, 1).argmax(1, keepdim=True), (2, 7, 3, 4))
    function("arithmetic", arithmetic, (2, 3, 2, 5), (2, 3, 2, 5))
    function("curves", curves, (1, 3, 5, 7), scale=8.0)
    function("math", math, (1, 3, 5, 7))
    function("pixel_unshuffle", lambda x: functional.pixel_unshuffle(x, 2), (2, 3, 4, 6))
    function("channel_shuffle", lambda x: functional.channel_shuffle(x, 3), (2, 12, 2, 3))
    function("resize_by_factor", lambda x: by_factor(x, (1.5, 0.7)), (1, 2, 5, 9))
    # The height stays 3, so it is copied, and column 8 lies on a tie.
    function("resize_by_awkward_factor", lambda x: by_factor(x, (1.25, 1.7)), (1, 2, 3, 6))
    function("trilinear", lambda x: functional.interpolate(x, (5, 2, 7), mode="trilinear"), (1, 2, 3, 4, 5))
    function("avg_pool3d_ceil", lambda x: functional.avg_pool3d(x, 3, 2, 1, ceil_mode=True), (1, 2, 4, 5, 6))
    model("layer_norm", (2, 3, 4, 5), ln=nn.LayerNorm((4, 5)))
    model(
        "conv_transpose3d_groups2",
        (1, 4, 2, 3, 4),
        up=nn.ConvTranspose3d(4, 6, (2, 3, 3), (2, 1, 2), (0, 1, 1), (1, 0, 1), groups=2),
    )
    model("conv_transpose_depthwise", (2, 5, 3, 4), up=nn.ConvTranspose2d(5, 5, 4, 2, 1, groups=5, bias=False))
    model(
        "run_channels_last",
        (2, 3, 5, 6),
        channels_last=True,
        stem=nn.Conv2d(3, 4, 3),
        ln=nn.LayerNorm((4, 3, 4)),
        act=nn.PReLU(),
        flat=nn.Flatten(),
        bn=nn.BatchNorm1d(48),
        fc=nn.Linear(48, 5),
    )
    model("gate_channels_last", (2, 3, 2, 4), channels_last=True, gate=Gate(3), flat=nn.Flatten(), fc=nn.Linear(24, 5))
    model(
        "squeeze_channels_last",
        (2, 3, 2, 6),
        channels_last=True,
        stem=nn.Conv2d(3, 4, (2, 3)),
        row=nn.Flatten(2),
        flat=nn.Flatten(),
        fc=nn.Linear(16, 5),
    )


if __name__ == "__main__":
    main()
