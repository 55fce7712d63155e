"""The compute sets. Each task defines `task`, and must give the same answer everywhere."""

from typing import NamedTuple


class Task(NamedTuple):
    """Only the call of `task` is timed."""

    source: str
    answer: str


PURE_PYTHON = {
    "Function calls": Task(
        """
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def task():
    return fib(28)""",
        "317811",
    ),
    "Dictionaries and strings": Task(
        """
def task():
    counts = {}
    for n in range(200_000):
        word = f"word-{n * 31 % 5003}".upper().replace("-", "_")
        counts[word] = counts.get(word, 0) + len(word.split("_")[1])
    return sum(counts.values())""",
        "755600",
    ),
    "JSON": Task(
        """
import json
rows = [{"id": n, "name": f"row {n}", "tags": ["a", "b"], "score": n / 8} for n in range(5000)]
def task():
    return sum(len(json.loads(json.dumps(rows))) for _ in range(10))""",
        "50000",
    ),
    "Floats": Task(
        """
def task():
    inside = 0
    for row in range(140):
        for column in range(140):
            a, b, x, y = column / 56 - 2, row / 56 - 1.25, 0.0, 0.0
            for _ in range(80):
                x, y = x * x - y * y + a, 2 * x * y + b
                if x * x + y * y > 4:
                    break
            else:
                inside += 1
    return inside""",
        "4901",
    ),
    "Sorting": Task(
        """
pairs = [(n * 7919 % 10007, str(n * 31 % 65521)) for n in range(100_000)]
def task():
    return sorted(pairs)[50_000][0] + sorted(pairs, key=lambda pair: pair[1])[50_000][0]""",
        "12072",
    ),
}

PRODUCT = "Matrix product, 1000 by 1000"
SOLVE = "`solve`, 1000 by 1000"
SVD = "SVD, 500 by 500"
SORT = "`np.sort` of a million floats"
INVOICE = "`decimal`, an invoice"
INTEREST = "`decimal`, compound interest"

LIBRARIES = {
    PRODUCT: Task(
        """
import numpy as np
left, right = np.random.default_rng(1).random((2, 1000, 1000))
def task():
    return round((left @ right).trace(), 3)""",
        "249907.074",
    ),
    SOLVE: Task(
        """
import numpy as np
matrix = np.random.default_rng(2).random((1000, 1000))
vector = matrix @ np.arange(1000.0)
def task():
    return round(np.linalg.solve(matrix, vector).sum(), 2)""",
        "499500.0",
    ),
    SVD: Task(
        """
import numpy as np
matrix = np.random.default_rng(3).random((500, 500))
def task():
    u, values, vt = np.linalg.svd(matrix)
    return round(values.sum() + u[0] * values @ vt[:, 0], 4)""",
        "2981.6876",
    ),
    SORT: Task(
        """
import numpy as np
numbers = np.random.default_rng(4).normal(size=1_000_000)
def task():
    return np.sort(numbers)[123_456]""",
        "-1.1572130085901522",
    ),
    INVOICE: Task(
        """
from decimal import ROUND_HALF_UP, Decimal
lines = [(f"{n * 7919 % 100_000 / 100:.2f}", n % 9 + 1) for n in range(30_000)]
def task():
    total, rate, cent, large = Decimal(0), Decimal("1.0825"), Decimal("0.01"), []
    for price, count in lines:
        amount = (Decimal(price) * count * rate).quantize(cent, rounding=ROUND_HALF_UP)
        total += amount
        if amount > 5000:
            large.append(str(amount))
    return total, len(large)""",
        "(Decimal('81171750.71'), 5187)",
    ),
    INTEREST: Task(
        """
from decimal import Decimal
def task():
    balance, rate, payment = Decimal(250_000), Decimal("0.0437"), Decimal("29.93")
    for _ in range(50_000):
        balance += balance * rate / 365 - payment
    return balance""",
        "254994.0186713835807796113446",
    ),
    "pandas group-by, a million rows": Task(
        """
import numpy as np, pandas as pd
numbers = np.arange(1_000_000, dtype="int64")
frame = pd.DataFrame({"key": numbers * 7919 % 1000, "value": numbers / 4})
def task():
    return int(frame.groupby("key")["value"].agg(["sum", "mean", "max"])["sum"].max())""",
        "125124750",
    ),
    "Chart, as PNG": Task(
        """
import io, matplotlib.pyplot as plt
def task():
    figure, axes = plt.subplots()
    axes.plot([n * n % 97 for n in range(1000)], label="squares")
    axes.legend(loc="upper right")
    figure.savefig(png := io.BytesIO(), format="png")
    plt.close(figure)
    return int.from_bytes(png.getvalue()[16:20])""",
        "640",
    ),
}

JAVASCRIPT = {
    "Function calls": Task(
        """
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
function task() { return fib(29); }""",
        "514229",
    ),
    "Maps and strings": Task(
        """
function task() {
  const counts = new Map();
  for (let n = 0; n < 100_000; n++) {
    const word = `word-${(n * 31) % 5003}`.toUpperCase().replace("-", "_");
    counts.set(word, (counts.get(word) ?? 0) + word.split("_")[1].length);
  }
  return [...counts.values()].reduce((a, b) => a + b);
}""",
        "377800",
    ),
    "JSON": Task(
        """
var rows = Array.from({ length: 5000 }, (_, id) => ({ id, name: `row ${id}`, score: id / 8 }));
function task() {
  let count = 0;
  for (let n = 0; n < 10; n++) count += JSON.parse(JSON.stringify(rows)).length;
  return count;
}""",
        "50000",
    ),
    "Floats": Task(
        """
function task() {
  let sum = 0;
  for (let n = 1; n < 1_000_000; n++) sum += Math.sqrt(n) / (1 + n * 0.5);
  return Math.round(sum);
}""",
        "3991",
    ),
    "Sorting": Task(
        """
var numbers = Array.from({ length: 100_000 }, (_, n) => (n * 7919) % 10007);
function task() { return numbers.toSorted((a, b) => a - b)[50_000]; }""",
        "5003",
    ),
}
