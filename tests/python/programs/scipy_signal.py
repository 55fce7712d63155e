"""Peaks and spectra."""

import numpy as np
from scipy import signal

t = np.arange(60_000) / 1000
wave = np.sin(2 * np.pi * 3 * t) + np.random.default_rng(0).normal(0, 0.2, t.size)
smooth = signal.sosfiltfilt(signal.butter(4, 10, fs=1000, output="sos"), wave)
peaks, _ = signal.find_peaks(smooth, distance=200)
print(
    len(peaks),
    signal.peak_prominences(smooth, peaks.tolist())[0].mean().round(6),
    signal.peak_widths(smooth, np.array(peaks[:2].tolist()))[0].round(3),
)
frequencies, power = signal.welch(wave, 1000, nperseg=4000)
print(frequencies[power.argmax()], signal.savgol_filter(wave, 51, 3)[100].round(8))
