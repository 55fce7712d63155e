"""Least squares, eigenvalues and integer matrices."""

import numpy as np

rng = np.random.default_rng(4)
x = np.c_[np.ones(50_000), rng.normal(size=(50_000, 3))]
y = x @ [1, 2, -3, 0.5] + rng.normal(size=50_000)
print(np.linalg.lstsq(x, y)[0].round(6), np.linalg.eigvalsh(np.cov(x[:, 1:].T)).round(6))
print(np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), 80)[0, 1])
print(np.abs(np.fft.rfft(y)).argmax(), np.polyfit(x[:, 1], y, 2).round(6))
