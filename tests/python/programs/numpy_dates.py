"""Epoch times and business days."""

import numpy as np

moments = np.array(["2026-01-01", "2040-06-30"], "datetime64[ms]")
print(moments.astype(int), np.diff(moments).astype(int), np.array([2**32]).astype("M8[s]"))
print(np.busday_count("2026-01-01", "2027-01-01"), np.busday_offset("2026-01-02", np.arange(3)))
