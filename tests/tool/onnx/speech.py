"""A seeded sound that a voice detector takes for speech with pauses, and what two real models are given of it."""

import cmath
import math
import random

STEPS = 1000
FORMANTS = [(730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410), (300, 870, 2240)]  # Five vowels.


def syllable(draw, rate):
    """Pulses at a falling pitch, through resonators that glide from one vowel to another."""
    length = int(rate * (0.14 + 0.16 * draw()))
    start, end = (FORMANTS[int(draw() * len(FORMANTS))] for _ in range(2))
    pitch, phase, samples = 110 + 50 * draw(), 0.0, []
    for i in range(length):
        phase = (phase + pitch * (1.1 - 0.25 * i / length) / rate) % 1
        samples.append(0.5 - phase + 0.02 * draw())
    radius = math.exp(-math.pi * 90 / rate)
    for first, last in zip(start, end, strict=True):
        y1 = y2 = 0.0
        for i, x in enumerate(samples):
            angle = 2 * math.pi * (first + (last - first) * i / length) / rate
            samples[i], y2 = x + 2 * radius * math.cos(angle) * y1 - radius**2 * y2, y1
            y1 = samples[i]
    gain = (0.2 + 0.4 * draw()) / max(map(abs, samples))
    return [gain * math.sin(math.pi * i / length) ** 0.5 * x for i, x in enumerate(samples)]


def speech(rate, count):
    draw, samples = random.Random(17).random, []
    while len(samples) < count:
        samples += [0.0] * int(rate * (0.2 + draw()))
        for _ in range(2 + int(6 * draw())):
            samples += syllable(draw, rate)
    return [round(32768 * (x + 0.01 * (draw() - 0.5))) / 32768 for x in samples[:count]]


def frames(rate, size, hop):
    samples = speech(rate, size + hop * STEPS)
    return [samples[step * hop : step * hop + size] for step in range(STEPS)]


def fft(x):
    if len(x) == 2:
        return [x[0] + x[1], x[0] - x[1]]
    turn = cmath.exp(-2j * math.pi / len(x))
    pairs = [(even, odd * turn**k) for k, (even, odd) in enumerate(zip(fft(x[::2]), fft(x[1::2]), strict=True))]
    return [even + odd for even, odd in pairs] + [even - odd for even, odd in pairs]


def silero_steps(rate):
    """32 ms a step, after the last 4 ms of the step before."""
    return frames(rate, rate * 36 // 1000, rate * 32 // 1000)


def dtln_steps():
    return [[abs(value) for value in fft(frame)[:257]] for frame in frames(16000, 512, 128)]


def digest(masks):
    """What is kept of DTLN's 257 values a step: their mean, and three that take turns."""
    return [x for i, mask in enumerate(masks) for x in [sum(mask) / 257, *(mask[(i + 86 * k) % 257] for k in range(3))]]
