"""Properties of linear algebra and sorting, at sizes on both sides of those that go to the host.

Each `check_` function takes a seed, and passes in native CPython too. What is expected comes from
`einsum` and the stable sort, which use neither BLAS nor the host.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.linalg
from scipy.linalg import get_blas_funcs, get_lapack_funcs

Array = Any

SIZES = [1, 2, 3, 7, 16, 17, 31, 32, 33, 47, 64, 65, 70, 97, 131]


class Cases:
    """Random arguments of one of BLAS's types."""

    def __init__(self, random: np.random.Generator, letter: str) -> None:
        self.random = random
        self.dtype = np.dtype(letter)
        self.is_complex = self.dtype.kind == "c"

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def sizes(self, count: int) -> list[int]:
        return [self.pick(*SIZES) for _ in range(count)]

    def scalar(self) -> complex:
        return complex(self.pick(0, 1, 1, -1, 0.75, 0.5 - 2j if self.is_complex else -2.5))

    def factor(self, is_real: bool = False) -> complex:
        scalar = self.scalar()
        return scalar if self.is_complex and not is_real else scalar.real

    def array(self, *shape: int) -> Array:
        numbers = self.random.uniform(-1, 1, shape)
        if self.is_complex:
            numbers = numbers + 1j * self.random.uniform(-1, 1, shape)
        return np.asfortranarray(numbers, self.dtype)

    def spoil(self, array: Array) -> Array:
        """Now and then, puts in a NaN or an infinity."""
        if array.size and self.random.random() < 0.15:
            array.flat[self.random.integers(array.size)] = self.pick(np.nan, np.inf, -np.inf)
        return array

    def view(self, rows: int, columns: int) -> Array:
        """A matrix in any layout, among NaNs that must not be read."""
        if self.pick(True, False):
            return self.view_by_rows(columns, rows).T
        return self.view_by_rows(rows, columns)

    def view_by_rows(self, rows: int, columns: int) -> Array:
        down, across, margin = self.pick(1, 1, 2, -1), self.pick(1, 1, 1, 2), self.pick(0, 0, 3)
        whole = np.full((rows * abs(down), columns * across + margin), np.nan, self.dtype)
        view = whole[::down, margin::across]
        view[...] = self.spoil(self.array(rows, columns))
        return view

    def call(self, name: str, *arguments: Any, **options: Any) -> Array:
        return get_blas_funcs(name, dtype=self.dtype)(*arguments, **options)

    def agree(self, found: Array, expected: Array, terms: int, what: object) -> None:
        """Which part of a complex number is NaN, and which infinite, differs between processors."""
        assert found.shape == expected.shape, what
        finite = np.isfinite(expected)
        assert np.array_equal(np.isfinite(found), finite), (self.dtype, what)
        if not self.is_complex:
            assert np.array_equal(found[~finite], expected[~finite], equal_nan=True), what
        size = np.abs(expected[finite]).max(initial=1)
        error = np.abs(found[finite] - expected[finite]).max(initial=0)
        assert error <= 8 * (terms + 1) * size * np.finfo(self.dtype).eps, (self.dtype, what, error)


def each_type(seed: int, times: int) -> Iterator[Cases]:
    random = np.random.default_rng(seed)
    for letter in "fdFD" * times:
        yield Cases(random, letter)


def times(a: Array, b: Array) -> Array:
    wide = np.result_type(a, b, np.float64)
    return np.einsum("ij,jk->ik", a.astype(wide), b.astype(wide))


def combined(alpha: complex, product: Array, beta: complex, c: Array) -> Array:
    """A factor of zero hides even a NaN."""
    zero = np.zeros_like(product)
    return (alpha * product if alpha else zero) + (beta * c if beta else zero)


def form(matrix: Array, code: int) -> Array:
    return [matrix, matrix.T, matrix.T.conj()][code]


def half(size: int, lower: int) -> Array:
    return np.tri(size, dtype=bool) if lower else np.tri(size, dtype=bool).T


def check_products_of_every_layout(seed: int) -> None:
    for cases in each_type(seed, 12):
        m, k, n = (cases.pick(0, *SIZES) for _ in range(3))
        a, b, out = cases.view(m, k), cases.view(k, n), cases.view(m, n)
        expected = times(a, b)
        for found in a @ b, np.dot(a, b), np.matmul(a, b, out=out):
            cases.agree(found, expected, k, (m, k, n, a.strides, b.strides, out.strides))
        cases.agree(a @ a.T, times(a, a.T), k, ("a @ a.T", m, k))
        if n and m:
            cases.agree(a @ b[:, 0], expected[:, 0], k, ("column", m, k))
            cases.agree(a[0] @ b, expected[0], k, ("row", k, n))


def check_products_of_several_pieces(seed: int) -> None:
    for cases in each_type(seed, 1):
        for m, k, n in (1030, 130, 5), (5, 260, 440), (2100, 17, 1), (17, 2100, 1), (2100, 1, 9):
            for code in 0, 2:
                a, b, c = cases.array(m, k), cases.array(k, n), cases.array(m, n)
                stored = form(a, code), form(b, code)
                found = cases.call("gemm", 2, *stored, 1, c, trans_a=code, trans_b=code)
                cases.agree(found, 2 * times(a, b) + c, k, (m, k, n, code))
        a, b = np.tril(cases.array(9, 9)), cases.array(9, 4100)
        cases.agree(cases.call("trmm", 1, a, b, lower=1), times(a, b), 9, "trmm")
    a, x = np.ones((2100, 2100), "f", order="F"), np.arange(2100, dtype="f")
    assert (scipy.linalg.blas.ssymv(1, a, x, lower=seed % 2) == x.sum()).all()


def check_gemm(seed: int) -> None:
    for cases in each_type(seed, 15):
        (m, k, n), alpha, beta = cases.sizes(3), cases.factor(), cases.factor()
        a, b, c = (cases.spoil(cases.array(*shape)) for shape in [(m, k), (k, n), (m, n)])
        if alpha == 0:
            # Native code for small matrices multiplies all the same.
            a, b = np.nan_to_num(a, posinf=1, neginf=1), np.nan_to_num(b, posinf=1, neginf=1)
        if beta == 0:
            c[...] = np.nan
        left, right = cases.pick(0, 1, 2), cases.pick(0, 1, 2)
        stored = form(a, left), form(b, right)
        found = cases.call("gemm", alpha, *stored, beta, c, trans_a=left, trans_b=right)
        what = m, k, n, alpha, beta, left, right
        cases.agree(found, combined(alpha, times(a, b), beta, c), k, what)
    nans, c = np.full((200, 200), np.nan), np.ones((200, 200))
    assert (scipy.linalg.blas.dgemm(0, nans, nans, 2, c) == 2).all()


def check_rank_updates(seed: int) -> None:
    for cases in each_type(seed, 15):
        (n, k), lower, is_twice = cases.sizes(2), cases.pick(0, 1), cases.pick(True, False)
        is_hermitian = cases.is_complex and cases.pick(True, False)
        name = ("her" if is_hermitian else "syr") + ("2k" if is_twice else "k")
        mirror = 2 if is_hermitian else 1
        alpha, beta = cases.factor(is_hermitian and not is_twice), cases.factor(is_hermitian)
        a, b, c = cases.array(n, k), cases.array(n, k), cases.array(n, n)
        if is_hermitian:
            np.fill_diagonal(c, c.diagonal().real)
        product = alpha * times(a, form(b if is_twice else a, mirror))
        if is_twice:
            product = product + form(product, mirror)
        if beta == 0:
            c[half(n, lower)] = np.nan
        code = cases.pick(0, mirror)
        stored = [form(matrix, code) for matrix in ([a, b] if is_twice else [a])]
        found = cases.call(name, alpha, *stored, beta=beta, c=c, trans=code, lower=lower)
        expected = np.where(half(n, lower), combined(1, product, beta, c), c)
        cases.agree(found, expected, 2 * k, (name, n, k, alpha, beta, code, lower))
        assert not is_hermitian or not found.diagonal().imag.any()


def check_triangular(seed: int) -> None:
    for cases in each_type(seed, 20):
        (m, n), alpha, code = cases.sizes(2), cases.factor(), cases.pick(0, 1, 2)
        right, lower, unit = (cases.pick(0, 1) for _ in range(3))
        size = n if right else m
        a = np.where(half(size, lower), cases.array(size, size) / size, 0)
        np.fill_diagonal(a, 1 if unit else cases.array(size) / 2 + cases.pick(1, -1))
        stored = np.where(half(size, lower), a, np.nan)
        if unit:
            np.fill_diagonal(stored, np.nan)
        b, a = cases.array(m, n), form(a, code)
        options = {"side": right, "lower": lower, "trans_a": code, "diag": unit}
        found = cases.call("trmm", alpha, stored, b, **options)
        what = m, n, alpha, options
        cases.agree(found, alpha * (times(b, a) if right else times(a, b)), size, what)
        x = cases.call("trsm", alpha, stored, b, **options)
        cases.agree(times(x, a) if right else times(a, x), alpha * b, size, what)


def check_vectors(seed: int) -> None:
    for cases in each_type(seed, 15):
        (m, n), alpha, beta = cases.sizes(2), cases.factor() or 1, cases.factor()
        incx, incy, code = cases.pick(1, 1, 3, -1), cases.pick(1, 1, 2, -2), cases.pick(0, 1, 2)
        a = cases.spoil(cases.array(m, n))
        x, y = cases.array((n - 1) * abs(incx) + 1), cases.array((m - 1) * abs(incy) + 1)
        steps, what = {"incx": incx, "incy": incy}, (m, n, alpha, beta, incx, incy, code)
        expected = y.copy()
        expected[::incy] = combined(alpha, times(a, x[::incx, None])[:, 0], beta, y[::incy])
        found = cases.call("gemv", alpha, form(a, code), x, beta, y, trans=code, **steps)
        cases.agree(found, expected, n, what)

        x, y = cases.array(m), cases.array(n)
        name = cases.pick("geru", "gerc") if cases.is_complex else "ger"
        outer = times(x[:, None], y[None].conj() if name == "gerc" else y[None])
        cases.agree(cases.call(name, alpha, x, y, a=a), a + alpha * outer, 1, (name, what))

        a, lower = cases.array(n, n), cases.pick(0, 1)
        a = a + a.T.conj()
        x, y = cases.array(n * abs(incx)), cases.array(n * abs(incy))
        ends = [slice((n - 1) * -step, None, step) for step in (incx, incy)]
        at_x, at_y = (end if end.step < 0 else slice(None, None, end.step) for end in ends)
        expected = y.copy()
        expected[at_y] = combined(alpha, times(a, x[at_x, None])[:, 0], beta, y[at_y])
        name, stored = "hemv" if cases.is_complex else "symv", np.where(half(n, lower), a, np.nan)
        found = cases.call(name, alpha, stored, x, beta, y, lower=lower, **steps)
        cases.agree(found, expected, n, (name, what, lower))


def check_lu_and_cholesky(seed: int) -> None:
    for cases in each_type(seed, 6):
        getrf, potrf = get_lapack_funcs(["getrf", "potrf"], dtype=cases.dtype)
        m, n = cases.sizes(2)
        a, steps = cases.array(m, n), min(m, n)
        failure = cases.pick(0, cases.random.integers(steps) + 1)
        if failure:
            a[:, [failure - 1, steps - 1]] = 0
        both, pivots, info = getrf(a)
        assert info == failure, (m, n)
        for row, pivot in enumerate(pivots):
            a[[row, pivot]] = a[[pivot, row]]
        multipliers = np.tril(both, -1)[:, :steps] + np.eye(m, steps)
        # A complex pivot is the largest by the sum of its parts.
        assert np.abs(multipliers).max() <= (1.415 if cases.is_complex else 1)
        cases.agree(times(multipliers, np.triu(both)[:steps]), a, steps, ("getrf", m, n))

        a, lower = cases.array(n, n), cases.pick(0, 1)
        a = np.where(half(n, lower), a + a.T.conj() + 3 * n * np.eye(n, dtype=a.dtype), np.nan)
        root, info = potrf(a, lower=lower, clean=0)
        assert info == 0 and np.isnan(root[~half(n, lower)]).all()
        root = np.tril(root) if lower else np.triu(root).T.conj()
        square = np.where(half(n, lower), times(root, root.T.conj()), np.nan)
        cases.agree(square, a, n, ("potrf", n, lower))
        failure = cases.random.integers(n)
        a[failure, failure] = a[-1, -1] = -1
        assert potrf(a, lower=lower)[1] == failure + 1


def check_decompositions(seed: int) -> None:
    for cases in each_type(seed, 1):
        m, n = cases.pick(150, 171), cases.pick(60, 140)
        a, b = cases.array(m, n), cases.array(m, 5)
        u, s, v = scipy.linalg.svd(a, full_matrices=False)
        cases.agree(times(u * s, v), a, m, "svd")
        cases.agree(times(*scipy.linalg.qr(a, mode="economic")), a, m, "qr")
        residue = times(a, np.linalg.lstsq(a, b)[0]) - b
        cases.agree(times(a.T.conj(), residue), np.zeros((n, 5)), m * n, "lstsq")
        square = cases.array(m, m) + m**0.5 * 2 * np.eye(m, dtype=a.dtype)
        cases.agree(times(square, np.linalg.solve(square, b)), b, m, "solve")
        for inverse in np.linalg.inv(square), scipy.linalg.inv(square):
            cases.agree(times(square, inverse), np.eye(m), m, "inv")
        square = square + square.T.conj()
        values, vectors = np.linalg.eigh(square, cases.pick("L", "U"))
        cases.agree(times(vectors * values, vectors.T.conj()), square, m, "eigh")


def sorts_as_the_stable_sort_does(numbers: Array) -> None:
    found = np.sort(numbers)
    assert np.array_equal(found, np.sort(numbers, kind="stable"), equal_nan=True), numbers.dtype


def check_sorts(seed: int) -> None:
    random = np.random.default_rng(seed)
    for letter in "iIlLqQfd":
        dtype = np.dtype(letter)
        for count in 0, 1, 63, 64, 65, 1000, 5000:
            numbers = np.frombuffer(random.bytes(count * dtype.itemsize), dtype).copy()
            if dtype.kind == "f":
                numbers[np.isnan(numbers)] = random.choice([np.nan, -np.nan])
                least = np.finfo(dtype).smallest_subnormal
                edges = [np.inf, -np.inf, least, -least, random.choice([0.0, -0.0])]
                edges += [[], [0.0, -0.0], [np.nan, -np.nan]][random.integers(3)]
            else:
                edges = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1]
            numbers[::7] = random.choice(np.array(edges, dtype), len(numbers[::7]))
            for arranged in numbers, numbers[::-2], np.sort(numbers), np.sort(numbers)[::-1]:
                sorts_as_the_stable_sort_does(arranged)
            if count == 1000:
                sorts_as_the_stable_sort_does(numbers.reshape(10, 100))
                sorts_as_the_stable_sort_does(numbers.reshape(100, 10).T)


def check_a_sort_of_several_pieces(seed: int) -> None:
    random = np.random.default_rng(seed)
    spread = random.integers(-500, 500, 4_500_000, dtype="i")
    for numbers in spread.astype("f"), np.maximum(spread, 490):
        counts = np.bincount((numbers + 500).astype(np.intp), minlength=1000)
        assert np.array_equal(np.sort(numbers), np.repeat(np.arange(-500, 500), counts))
