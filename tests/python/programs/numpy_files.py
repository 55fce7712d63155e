"""Arrays to and from files."""

from pathlib import Path

import numpy as np

a = np.arange(6).reshape(2, 3) * 10**10
np.savez_compressed("a.npz", a=a)
np.savetxt("a.txt", a, fmt="%d")
a.tofile("a.bin")
a.tofile("a.csv", sep=",")
print(np.load("a.npz")["a"], np.genfromtxt("a.txt", dtype=None), Path("a.csv").read_text())
print(np.fromfile("a.bin", int, 2, offset=8), np.fromfile("a.csv", int, sep=","))
with open("a.bin", "rb") as binary, open("a.txt") as text:
    print(np.fromfile(binary, int, 1), np.fromfile(binary, int), np.fromfile(text, int, 2, " "))
