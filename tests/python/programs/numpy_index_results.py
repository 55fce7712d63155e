"""Indices, counts and inferred integers have 64 bits."""

import io

import numpy as np

last = np.arange(60_000) == 59_999
masked = np.ma.array(np.arange(60_000.0), mask=np.arange(60_000) == 0)
words = np.array(["a" * 50_000 + "b"])
print(np.ix_(last), np.matrix(last).argmax(1).dtype, repr(np.linalg.matrix_rank(np.eye(2))))
print(repr(masked.count()), repr(np.ma.count(masked[None], axis=1)), repr(masked.argmax()))
print(masked.argsort().dtype, masked.nonzero()[0].dtype, np.ma.notmasked_edges(masked).dtype)
print(
    repr(np.strings.str_len(words)),
    repr(np.strings.find(words, "b")),
    np.char.count(words, "a") ** 2,
)
table = np.genfromtxt(io.StringIO("a,b\n70000,x\n1,y"), delimiter=",", names=True, dtype=None)
print(table.dtype, table["a"] ** 2, np.genfromtxt(["1 2"], dtype=None).dtype)
np.arange(3).tofile("values")
print(np.fromfile("values", int, like=np.zeros(1)), np.fromfile("values", int, 1, like=None))
# numpy takes a short cut for a lone Python integer once it has seen an array of indices.
print(np.abs(np.zeros(1, np.intp)), repr(np.abs(-70_000)), repr(np.negative(2**31 - 1)))
