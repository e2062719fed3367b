"""Saves Hugging Face's tokens and vectors for the texts that minilm_test.cpp checks. Needs transformers."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "My gadget will not turn on",
    "Unaffable counterrevolutionaries TOKENIZE hyperparameters.",
    "It's $3.50+tax (≈€4), isn't it?! <a_b@c.d> ^~`|",
    "“Quotes” — dashes… ¿qué? «oui»",
    "Crème brûlée in Zürich, cre\u0300me in İSTANBUL, Straße, Øl, Việt",
    "ΟΔΥΣΣΕΥΣ και Ёлка, Йод",
    "東京タワーは高いです。我爱北京abc天安门\uf900\U00020000",
    "안녕하세요 مَرْحَبًا नमस्ते สวัสดี",
    "tab\tno\u00a0break\u3000wide\u2028line so\u00adft ze\u200bro be\x07ll lo\ufffdst pri\ue000vate",
    "smile \U0001f600 half\u2603known \ufb01ne \uff21\uff22",
    f"{'x' * 100} {'x' * 101}",
    " ".join(["one two three"] * 42),  # It fills the network.
]

tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
saved = {}
for index, text in enumerate(TEXTS):
    inputs = tokenizer(text, return_tensors="pt")
    with torch.no_grad():
        mean = model(**inputs).last_hidden_state[0].mean(dim=0)
    saved[f"{index}.text"] = torch.tensor(list(text.encode()), dtype=torch.uint8)
    saved[f"{index}.tokens"] = inputs["input_ids"][0].int()
    saved[f"{index}.vector"] = mean / mean.norm()
save_file(saved, Path(__file__).with_name("minilm.safetensors"))
