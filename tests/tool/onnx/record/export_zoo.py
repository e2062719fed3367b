"""Exports well-known models to ONNX, with their source runtime's answers: export_zoo.py torch|keras FOLDER [NAME...]

Each model gets a folder with model.onnx, input.npy and expected.npy. The weights are random. Batch norm's statistics
are those of real activations, so that the signal neither dies nor explodes on its way through.
"""

import sys
from pathlib import Path

import numpy as np

TORCHVISION = [
    "resnet18",
    "resnet50",
    "mobilenet_v2",
    "mobilenet_v3_small",
    "mobilenet_v3_large",
    "efficientnet_b0",
    "squeezenet1_1",
    "googlenet",
    "densenet121",
    "shufflenet_v2_x1_0",
]


def folder_with(folder, x, y):
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "input.npy", x)
    np.save(folder / "expected.npy", y)
    return str(folder / "model.onnx")


def unet():
    import torch
    from torch import nn

    def twice(inputs, outputs):
        layers = []
        for channels in (inputs, outputs):
            layers += [nn.Conv2d(channels, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        return nn.Sequential(*layers)

    class UNet(nn.Module):
        """Its sizes are odd, so the way up pads by amounts that it works out from shapes."""

        def __init__(self):
            super().__init__()
            self.down = nn.ModuleList(twice(a, b) for a, b in [(3, 16), (16, 32), (32, 64), (64, 128)])
            self.enlarge = nn.ModuleList(
                [
                    nn.ConvTranspose2d(128, 64, 2, stride=2),
                    nn.Sequential(
                        nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True), nn.Conv2d(64, 32, 1)
                    ),
                    nn.Sequential(nn.Upsample(scale_factor=2), nn.Conv2d(32, 16, 1)),
                ]
            )
            self.up = nn.ModuleList(twice(2 * c, c) for c in (64, 32, 16))
            self.head = nn.Conv2d(16, 2, 1)

        def forward(self, x):
            skips = [self.down[0](x)]
            for block in self.down[1:]:
                skips.append(block(nn.functional.max_pool2d(skips[-1], 2)))
            x = skips.pop()
            for enlarge, block in zip(self.enlarge, self.up, strict=True):
                x, skip = enlarge(x), skips.pop()
                dy, dx = skip.size(2) - x.size(2), skip.size(3) - x.size(3)
                x = nn.functional.pad(x, [dx // 2, dx - dx // 2, dy // 2, dy - dy // 2])
                x = block(torch.cat([skip, x], 1))
            return self.head(x)

    return UNet()


def conditioned_model(name):
    """A PyTorch model with seeded weights, ready for inference, and an input for it."""
    import torch
    import torchvision

    torch.manual_seed(0)
    options = {"init_weights": False, "aux_logits": False, "transform_input": True} if name == "googlenet" else {}
    model = unet() if name == "unet" else torchvision.models.get_model(name, **options)
    return condition(model, (3, 90, 125) if name == "unet" else (3, 224, 224))


def condition(model, size):
    """Gives the model random weights that keep its signal alive, and returns it with an input of that size."""
    import torch

    for module in model.modules():
        if isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
            torch.nn.init.kaiming_normal_(module.weight)
            if module.bias is not None:
                torch.nn.init.normal_(module.bias, std=0.1)
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            torch.nn.init.uniform_(module.weight, 0.5, 1.0)
            torch.nn.init.normal_(module.bias, mean=0.3, std=0.2)
    x = torch.randn(1, *size)
    with torch.no_grad():
        model.train()(torch.randn(2, *size))
    return model.eval(), x


def export_torch(root, names):
    import torch

    for name in names or [*TORCHVISION, "unet"]:
        model, x = conditioned_model(name)
        with torch.no_grad():
            y = model(x)
        path = folder_with(root / f"{name}_script", x.numpy(), y.numpy())
        batch = {"image": {0: "batch"}}
        torch.onnx.export(model, (x,), path, dynamo=False, input_names=["image"], dynamic_axes=batch)
        path = folder_with(root / f"{name}_dynamo", x.numpy(), y.numpy())
        torch.onnx.export(model, (x,), path, dynamo=True, verbose=False)


def export_keras(root, names):
    import keras
    import tensorflow as tf
    import tf2onnx

    for name in names or ["MobileNetV2"]:
        keras.utils.set_random_seed(0)
        random = np.random.default_rng(0)
        model = getattr(keras.applications, name)(input_shape=(225, 300, 3), weights=None, classifier_activation=None)
        for layer in model.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = 0.0
                layer.beta.assign(random.normal(0.3, 0.2, layer.beta.shape))
        model(random.normal(size=(2, 225, 300, 3)).astype(np.float32), training=True)
        x = random.normal(size=(1, 225, 300, 3)).astype(np.float32)
        path = folder_with(root / f"keras_{name.lower()}", x, model(x).numpy())
        signature = [tf.TensorSpec((None, 225, 300, 3), tf.float32, name="image")]
        tf2onnx.convert.from_function(tf.function(model), signature, output_path=path)


if __name__ == "__main__":
    {"torch": export_torch, "keras": export_keras}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3:])
