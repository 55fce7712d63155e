"""Matrices large enough for the host have the same pivots, signs and failures as natively."""

import zlib
from typing import Any

import numpy as np
import scipy.linalg


def digest(array: Any) -> int:
    return zlib.crc32(np.asarray(array, np.int64).tobytes())


random = np.random.default_rng(18)
real = random.standard_normal((210, 210))
for a in real, real + 1j * random.standard_normal((210, 210)):
    getrf, potrf = scipy.linalg.get_lapack_funcs(["getrf", "potrf"], [a])
    print("pivots", [digest(getrf(part)[1]) for part in (a, a[:90], a[:, :90])])
    print("determinant", np.round(np.linalg.slogdet(a), 6))
    print("qr", digest(np.linalg.qr(a)[1].diagonal().real > 0))
    u, s, _ = np.linalg.svd(a)
    print("svd", u[0, :3].round(6), s[[0, 100, -1]].round(6))
    print("solve", np.linalg.solve(a, a[0])[:2].round(6), np.linalg.inv(a)[0, :2].round(6))
    print("rank", np.linalg.lstsq(a[:, :70] @ a[:70], a[0])[2])
    gram = a @ a.T.conj()
    print("eigh", np.linalg.eigh(gram)[0][[0, -1]].round(6))
    print("info", [potrf(gram - 150 * np.eye(210), lower=lower)[1] for lower in (0, 1)])
    gram[150, 150] = np.nan
    print("nan", np.isnan(np.linalg.solve(gram, a[0])).any())
    for singular in np.ones_like(a), a * (np.arange(210) != 130):
        try:
            np.linalg.inv(singular)
        except np.linalg.LinAlgError as error:
            print(error, getrf(singular)[2])
