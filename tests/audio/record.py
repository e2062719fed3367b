"""Records what the frameworks make of one clip. It needs tensorflow, torch, torchaudio, librosa and safetensors.

Every result is saved with its frames first, and a complex one with its two parts last.
"""

from pathlib import Path

import librosa
import numpy as np
import scipy.signal
import tensorflow as tf
import torch
import torchaudio
from safetensors.numpy import save_file

RATE = 16000


def make_clip() -> np.ndarray:
    """A rising tone in noise, and then silence, which reaches the limits of the decibels."""
    time = np.arange(1003) / RATE
    clip = 0.5 * np.sin(2 * np.pi * (300 + 20000 * time) * time) + np.random.default_rng(1).uniform(
        -0.2, 0.2, time.size
    )
    clip[700:] = 0
    return clip.astype(np.float32)


def from_tensorflow(clip: np.ndarray) -> dict:
    signal = tf.signal
    magnitudes = tf.abs(signal.stft(clip, 400, 160))
    log_mel = tf.math.log(magnitudes @ signal.linear_to_mel_weight_matrix(40, 257, RATE, 125, 7500) + 1e-3)
    padded = signal.stft(clip, 50, 150, 60, signal.hamming_window, pad_end=True).numpy()
    return {
        "tf_frames": signal.frame(clip, 7, 100, pad_end=True),
        "tf_log_mel": log_mel,
        "tf_mfcc": signal.mfccs_from_log_mel_spectrograms(log_mel)[:, :13],
        "tf_padded": np.stack([padded.real, padded.imag], -1),
        "tf_odd_window": tf.abs(signal.stft(clip, 21, 300, 32)),
        "tf_cosines": signal.dct(log_mel)[:, :5],
    }


def from_pytorch(clip: np.ndarray) -> dict:
    x = torch.from_numpy(clip)
    transforms = torchaudio.transforms
    mel = {"n_fft": 400, "hop_length": 160, "n_mels": 32}
    centred = torch.stft(x, 48, 125, 31, torch.hann_window(31), return_complex=True)
    plain = torch.stft(x, 45, 239, 20, torch.blackman_window(20), center=False, return_complex=True)
    return {
        "torch_centred": torch.view_as_real(centred.T),
        "torch_plain": plain.abs().T,
        "torch_mel": transforms.MelSpectrogram(RATE, **mel)(x).T,
        "torch_mfcc": transforms.MFCC(RATE, 13, melkwargs=mel)(x).T,
    }


def from_librosa(clip: np.ndarray) -> dict:
    mel = librosa.feature.melspectrogram(y=clip, sr=RATE, n_fft=320, hop_length=200, n_mels=24, fmin=60, fmax=7800)
    odd = librosa.feature.melspectrogram(y=clip, sr=RATE, n_fft=143, hop_length=250, n_mels=10, htk=True)
    return {
        "librosa_mel": mel.T,
        "librosa_mfcc": librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=12).T,
        "librosa_odd": odd.T,
    }


def windows() -> np.ndarray:
    """In the order of WindowFunction."""
    tapers = [
        scipy.signal.get_window(name, 10, periodic)
        for name in ("hann", "hamming", "blackman")
        for periodic in (True, False)
    ]
    return np.stack([np.ones(10), *tapers, *np.sqrt(tapers[:2])])


def main() -> None:
    clip = make_clip()
    tensors = {"clip": clip, "windows": windows(), **from_tensorflow(clip), **from_pytorch(clip), **from_librosa(clip)}
    save_file(
        {name: np.ascontiguousarray(np.asarray(values), np.float32) for name, values in tensors.items()},
        Path(__file__).with_name("recorded.safetensors"),
    )


if __name__ == "__main__":
    main()
