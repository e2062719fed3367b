"""Records the cases of products.hpp from PyTorch."""

import torch
from record_pytorch import function
from torch.nn import functional


def heads(x: torch.Tensor, count: int) -> torch.Tensor:
    return x.unflatten(-1, (count, -1)).transpose(-3, -2)


def merged(x: torch.Tensor) -> torch.Tensor:
    return x.transpose(-3, -2).flatten(-2)


def fused(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    def attend(mask: torch.Tensor | None = None, causal: bool = False, scale: float | None = None) -> torch.Tensor:
        split = heads(q, 4), heads(k, 2), heads(v, 2)
        return merged(
            functional.scaled_dot_product_attention(*split, mask, is_causal=causal, scale=scale, enable_gqa=True)
        )

    assert not (noise > 2).any(-1).all(), "some query must see no key"
    cached = torch.ones(5, 7, dtype=torch.bool).tril(2)
    return torch.cat([attend(), attend(causal=True, scale=0.1), attend(cached), attend(noise > 2), attend(noise)])


def spelt_out(q: torch.Tensor, k: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    scores = heads(q, 2) @ heads(k, 2).mT / 2
    hidden = (noise < 2.5)[:, None, None]
    assert hidden.all(-1).any() and not hidden.all(), "some sequences must have no key"
    lowest = torch.finfo(torch.float32).min
    masked = scores.masked_fill(hidden, -torch.inf), scores.masked_fill(hidden, -1e9), scores + hidden * lowest
    return torch.cat([merged(each.softmax(-1) @ heads(k, 2)) for each in masked])


def products(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    results = a @ b.mT, a @ b[0].T, torch.tensordot(a, b, ([0, 2], [0, 2])), torch.einsum("bik,bjk->kji", a, b)
    return torch.cat([result.flatten() for result in results])


if __name__ == "__main__":
    function("fused_attention", fused, (2, 5, 12), (2, 7, 6), (2, 7, 10), (2, 4, 5, 7))
    function("spelt_attention", spelt_out, (6, 3, 8), (6, 4, 8), (6, 4))
    function("products", products, (2, 3, 5), (2, 4, 5))
