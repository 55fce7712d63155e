"""Fields pulled out of log lines."""

import pandas as pd

lines = pd.Series(
    [
        f"10.0.{n % 7}.{n % 251} GET /item/{n % 97} {200 + n % 3 * 100} {n * 977}"
        for n in range(50_000)
    ]
)
log = lines.str.extract(r"(?P<ip>\S+) GET (?P<path>\S+) (?P<status>\d+) (?P<size>\d+)")
print(log["size"].astype(int).groupby(log.status).sum(), log.ip.nunique(), lines.str.len().sum())
