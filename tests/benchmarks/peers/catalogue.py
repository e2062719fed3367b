"""The models' names, by where they come from."""

MLPERF_TINY = [
    f"{name}_{kind}" for kind in ("float", "int8") for name in ("resnet8", "keywords", "wake_words", "anomaly")
]
TORCHVISION = ["resnet18", "resnet50", "mobilenet_v2", "squeezenet1_1"]
TRANSFORMERS = ["vit_tiny", "whisper_tiny_encoder", "minilm", "mobilevit_xxs", "swin_tiny", "distilgpt2"]
EXTRA = ["fashion_mnist"]
TRIVIAL = "trivial"
