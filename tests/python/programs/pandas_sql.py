"""A table in a SQLite file, with two connections."""

import sqlite3
from contextlib import closing

import pandas as pd
from shop import orders

with closing(sqlite3.connect("shop.db")) as writer, closing(sqlite3.connect("shop.db")) as reader:
    orders().to_sql("orders", writer, index=False)
    unfinished = writer.execute("select * from orders")
    unfinished.fetchone()
    print(
        pd.read_sql(
            "select region, sum(revenue) total, "
            "rank() over (order by sum(revenue)) place from orders group by 1",
            reader,
        )
    )
