"""Trains the example's network with PyTorch, on speech that espeak-ng synthesises, and saves what the example reads.

usage: train.py [FOLDER]
Needs torch, torchaudio and safetensors, and Debian's espeak-ng. It runs on one thread.
"""

import io
import random
import subprocess
import sys
import wave
from collections import Counter
from pathlib import Path

import torch
from safetensors.torch import save_file
from torchaudio.functional import melscale_fbanks, resample

RATE, FRAME, HOP, BANDS = 16000, 512, 320, 24
CLIP = 2 * RATE
STEPS, BATCH = 4800, 32
THRESHOLD = 0.8
UNLABELLED = -100

KEYWORDS = ["yes", "no"]  # Classes 1 and 2. Class 0 is anything else.
OTHERS = """yet yeah guess less mess yell yellow year use us ice next go so low now new not nine on one two three four
five six seven eight zero up down left right off stop hello maybe please thanks open close light water music the and
what where morning window kitchen today never more though""".split()  # noqa: SIM905
ACCENTS = ["en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan", "en-gb-x-gbcwmd", "en-029", "en-us-nyc"]
VOICES = """m1 m2 m3 m4 m5 m6 m7 f1 f2 f4 f5 klatt klatt2 klatt3 Alex Alicia Andrea Andy Annie Denis Gene Jacky Lee
Mario Mike adam anika aunty belinda boris croak david ed grandma grandpa john max paul rob steph""".split()  # noqa: SIM905
UNHEARD_VOICES = ["f3", "m8", "klatt4", "linda", "benjamin", "Michael", "shelby", "travis"]

Word = tuple[int, torch.Tensor]  # Its class and its samples.


class Listener(torch.nn.Module):
    """The network that network.hpp declares."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = torch.nn.Conv1d(BANDS, 16, 5)
        self.gru = torch.nn.GRU(16, 32, batch_first=True)
        self.logits = torch.nn.Linear(32, 1 + len(KEYWORDS))

    def forward(self, bands: torch.Tensor, state: torch.Tensor | None = None) -> tuple[torch.Tensor, torch.Tensor]:
        x = self.conv(torch.nn.functional.pad(bands, (4, 0))).relu()
        x, state = self.gru(x.mT, state)
        return self.logits(x), state


def log_mel(samples: torch.Tensor) -> torch.Tensor:
    spectrum = torch.stft(samples, FRAME, HOP, window=torch.hann_window(FRAME), center=False, return_complex=True)
    filters = melscale_fbanks(FRAME // 2 + 1, 100, 7600, BANDS, RATE, mel_scale="htk")
    return (filters.T @ spectrum.abs().square() + 0.01).log()


def speak(text: str, voice: str, speed: int = 160, pitch: int = 50) -> torch.Tensor:
    """At full scale, and without the silence around it."""
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch), text]
    with wave.open(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout)) as file:
        samples = torch.frombuffer(bytearray(file.readframes(file.getnframes())), dtype=torch.int16).float()
        samples = resample(samples / samples.abs().max(), file.getframerate(), RATE)
    loud = (samples.abs() > 0.03).nonzero()
    return samples[loud[0] : loud[-1]][: CLIP // 2 - 12 * HOP]


def random_word(voices: list[str]) -> Word:
    label = random.choice([0, 0, 0, 1, 2])
    text = (KEYWORDS[label - 1] if label else random.choice(OTHERS)) + random.choice(".?!,")
    voice = f"{random.choice(ACCENTS)}+{random.choice(voices)}"
    return label, speak(text, voice, random.randint(120, 210), random.randint(25, 75))


def noise(length: int, slope: float) -> torch.Tensor:
    """Of unit power. A slope of 0 is white, and 1 is brown."""
    spectrum = torch.fft.rfft(torch.randn(length))
    samples = torch.fft.irfft(spectrum * torch.linspace(0.01, 1, len(spectrum)) ** -slope)
    return samples / samples.std()


def make_clip(words: list[Word]) -> tuple[torch.Tensor, torch.Tensor]:
    """The bands of a clip with a word in each half, and a class for each frame: a keyword's, just after it ends."""
    samples = torch.zeros(CLIP)
    labels = torch.zeros((CLIP - FRAME) // HOP + 1, dtype=torch.long)
    for half, (label, word) in enumerate(words):
        end = half * CLIP // 2 + random.randint(len(word), CLIP // 2 - 12 * HOP)
        samples[end - len(word) : end] = word
        if label:
            labels[max(0, end // HOP - 5) : end // HOP + 13] = UNLABELLED
            labels[end // HOP + 2 : end // HOP + 8] = label
    if random.random() < 0.9:
        samples += noise(CLIP, random.random()) * 10 ** random.uniform(-3, -1.2)
    return log_mel(samples * 10 ** random.uniform(-1.3, 0)), labels


def make_clips(words: list[Word], count: int) -> tuple[torch.Tensor, torch.Tensor]:
    bands, labels = zip(*(make_clip(random.sample(words, 2)) for _ in range(count)), strict=True)
    return torch.stack(bands), torch.stack(labels)


def train(model: Listener, bands: torch.Tensor, labels: torch.Tensor) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    state = torch.zeros(1, BATCH, model.gru.hidden_size)
    for _ in range(STEPS):
        batch = torch.randint(len(bands), (BATCH,))
        # Most clips go on from the state that another left, since a stream runs for longer than a clip.
        logits, state = model(bands[batch], state.detach() * (torch.rand(BATCH, 1) < 0.8))
        loss = torch.nn.functional.cross_entropy(logits.mT, labels[batch], torch.tensor([1.0, 3, 3]))
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()


def evaluate(model: Listener, words: list[Word]) -> None:
    names = ["another word", *KEYWORDS]
    counts: Counter[tuple[str, str]] = Counter()
    for word in words:
        scores = model(make_clip([word])[0][None])[0][0].softmax(-1).amax(0)
        heard = [keyword for keyword, score in zip(KEYWORDS, scores[1:], strict=True) if score >= THRESHOLD]
        counts[names[word[0]], " and ".join(heard) or "nothing"] += 1
    for (said, answer), count in sorted(counts.items()):
        print(f"said {said}, heard {answer}: {count}")


def save_sample(model: Listener, folder: Path) -> None:
    """A word in each second, by voices that the network has not heard."""
    samples = 0.005 * noise(3 * RATE, 0.5)
    for second, (text, voice) in enumerate([("yes", "en-us+f3"), ("maybe", "en-gb+m8"), ("no", "en-gb+linda")]):
        word = speak(text, voice)
        samples[second * RATE + RATE // 5 :][: len(word)] += 0.5 * word
    pcm = (samples * 32768).round().to(torch.int16)
    with wave.open(str(folder / "yes_maybe_no.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm.numpy().tobytes())
    scores = model(log_mel(pcm / 32768)[None])[0][0].softmax(-1)
    (folder / "pytorch_scores.txt").write_text("".join(f"{a:.6f} {b:.6f} {c:.6f}\n" for a, b, c in scores.tolist()))


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "data"
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    model = Listener()
    train(model, *make_clips([random_word(VOICES) for _ in range(2500)], 9000))
    save_file(model.state_dict(), folder / "weights.safetensors")
    with torch.no_grad():
        evaluate(model, [random_word(UNHEARD_VOICES) for _ in range(400)])
        save_sample(model, folder)


if __name__ == "__main__":
    main()
