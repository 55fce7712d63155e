"""TIFF's predictors, which store each sample as its difference from the pixel to its left."""

from typing import Any

import numpy as np


class Predictor:
    """Predictor 1, which changes nothing."""

    def apply(self, rows: bytes) -> bytes:
        """What is to be compressed."""
        return rows

    def undo(self, rows: bytes) -> bytes:
        """The rows that `apply` was given."""
        return rows


def choose(number: object, pixels: int, samples: int, bits: int, order: str) -> Predictor:
    """The predictor with that number, for rows of that shape. `order` is `<` or `>`."""
    if number == 1:
        return Predictor()
    if number == 2 and bits in (8, 16, 32):
        return _Integers(pixels, samples, f"{order}u{bits // 8}")
    if number == 3 and bits == 32:
        return _Floats(pixels, samples, order)
    raise ValueError(f"there is no predictor {number} for samples of {bits} bits")


class _Integers(Predictor):
    def __init__(self, pixels: int, samples: int, kind: str) -> None:
        self._shape, self._kind = (-1, pixels, samples), np.dtype(kind)

    def apply(self, rows: bytes) -> bytes:
        values = self._read(rows)
        differences = values.copy()
        differences[:, 1:] -= values[:, :-1]
        return bytes(differences.tobytes())

    def undo(self, rows: bytes) -> bytes:
        sums = np.add.accumulate(self._read(rows), axis=1, dtype=self._kind.type)
        return bytes(sums.astype(self._kind, copy=False).tobytes())

    def _read(self, rows: bytes) -> Any:
        return np.frombuffer(rows, self._kind).reshape(self._shape)


class _Floats(Predictor):
    """A row has the highest byte of every sample, then the next, and so on, as differences."""

    def __init__(self, pixels: int, samples: int, order: str) -> None:
        self._bytes = _Integers(4 * pixels, samples, "u1")
        self._count = pixels * samples
        self._highest_first = slice(None, None, 1 if order == ">" else -1)

    def apply(self, rows: bytes) -> bytes:
        samples = np.frombuffer(rows, np.uint8).reshape(-1, self._count, 4)
        return self._bytes.apply(samples[..., self._highest_first].swapaxes(1, 2).tobytes())

    def undo(self, rows: bytes) -> bytes:
        planes = np.frombuffer(self._bytes.undo(rows), np.uint8).reshape(-1, 4, self._count)
        return bytes(planes.swapaxes(1, 2)[..., self._highest_first].tobytes())
