"""Asking for several workers gives the same answers."""

import numpy as np
from scipy import fft, integrate, linalg, optimize, spatial, stats

points = np.random.default_rng(0).random((40, 2))

# A native process pool imports this file again.
if __name__ == "__main__":
    for workers in (2, -1):
        for tree in (spatial.KDTree(points), spatial.cKDTree(points)):
            print(tree.query(points[:3] + 0.1, workers=workers)[1])
            print(tree.query_ball_point(points[:3], 0.2, workers=workers, return_length=True))
        print(round(stats.qmc.discrepancy(points, workers=workers), 9))
        for scramble in (True, False):
            halton = stats.qmc.Halton(2, scramble=scramble, rng=0)
            print(halton.random(2000, workers=workers)[-1].round(9))
        grid = np.arange(128.0 * 256).reshape(128, 256) % 7
        print(
            abs(fft.fft2(grid, workers=workers)).sum().round(2),
            fft.dctn(grid, workers=workers)[0, 0],
        )
        with fft.set_workers(workers):
            print(fft.irfft(fft.rfft(grid))[1, :3].round(6))
        print(linalg.matmul_toeplitz([1, 2], [3, 4], workers=workers).round(6))
    box = [(-2, 2)] * 2
    evolved = optimize.differential_evolution(
        optimize.rosen, box, maxiter=3, popsize=4, rng=0, workers=2, updating="deferred"
    )
    print(evolved.x.round(2), optimize.brute(optimize.rosen, box, Ns=5, workers=2).round(2))
    print(optimize.minimize(optimize.rosen, [0, 0], options={"workers": 2}).x.round(2))
    print(round(integrate.quad_vec(np.sin, 0, np.pi, workers=2)[0], 9))
