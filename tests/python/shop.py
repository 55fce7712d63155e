"""The made-up shop that the programs analyse. Its size puts n squared past 32 bits."""

import numpy as np
import pandas as pd


def orders(rows=60_000):
    rng = np.random.default_rng(7)
    frame = pd.DataFrame(
        {
            "order": np.arange(rows),
            "customer": rng.integers(0, 5_000, rows),
            "region": rng.choice(["north", "south", "east", "west"], rows),
            "product": rng.choice([f"p{number:02}" for number in range(40)], rows),
            "units": rng.poisson(3, rows) + 1,
            "cents": rng.integers(100, 900_000, rows),
            "at": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(rows) * 523, unit="s"),
        }
    )
    frame["revenue"] = frame.units * frame.cents
    frame["returned"] = rng.random(rows) < frame.cents / 3_000_000 + frame.units / 50
    return frame
