"""Missing values, duplicates and untidy text."""

import io

import pandas as pd

raw = """name;born;pay
 ann ;03/02/1990;1.234,50
BOB;;
 ann ;03/02/1990;1.234,50
Éva;31/12/1985;99,9
"""
df = pd.read_csv(io.StringIO(raw), sep=";", decimal=",", thousands=".").drop_duplicates()
df["name"] = df.name.str.strip().str.title()
df["born"] = pd.to_datetime(df.born, dayfirst=True)
print(
    df.assign(pay=df.pay.interpolate()), df.convert_dtypes().dtypes, df.ffill().born.dt.day_name()
)
