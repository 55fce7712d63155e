"""Money, fractions and big integers."""

import collections
import decimal
import fractions
import math
import random
import statistics

prices = [decimal.Decimal(cents) / 100 for cents in range(1, 2_000)]
print(
    (sum(prices) * decimal.Decimal("1.21")).quantize(decimal.Decimal("0.01")),
    sum(fractions.Fraction(1, n) for n in range(1, 20)),
)
random.seed(5)
print(
    random.sample(range(10**9), 2),
    random.getrandbits(70),
    round(statistics.stdev(random.gauss() for _ in range(50_000)), 9),
)
print(
    math.comb(100, 50), pow(3, 10**18, 10**9 + 7), collections.Counter("mississippi").most_common(2)
)
