"""Nested records."""

import io

import pandas as pd

records = [
    {"id": 2**40 + n, "user": {"name": f"ü{n}"}, "items": [{"n": n}, {"n": -n}]} for n in range(2)
]
flat = pd.json_normalize(records, "items", ["id", ["user", "name"]])
print(flat, flat.to_json(orient="records"), sep="\n")
print(pd.read_json(io.StringIO(flat.to_json(orient="records", lines=True)), lines=True).dtypes)
