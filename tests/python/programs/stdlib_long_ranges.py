"""Ranges of more than 2**31 numbers are measured and sampled."""

import random

long = range(10**9, 10**13, 3)
# Often enough for the interpreter to specialise the call, and among other kinds of argument.
print(len(long), sum(len(each) for each in ["ab", long, range(0), [1]] * 500))
random.seed(2)
print(random.sample(long, 2), random.choice(long), random.choices(long, k=2))
print(random.sample("ab", 3, counts=[10**10, 10**10]), next(reversed(long)))
for refused in (range(2**63), 5):
    try:
        len(refused)
    except (OverflowError, TypeError) as error:
        print(error)
