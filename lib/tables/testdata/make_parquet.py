"""Writes the Parquet files beside it. Needs pandas and pyarrow."""
from pathlib import Path

import pandas as pd

here = Path(__file__).parent
frame = pd.DataFrame(
    {
        "id": [2**53 + 1, 2],
        "text": ["Вес?", None],
        "score": pd.array([0.1, None], dtype="Float32"),
        "day": pd.to_datetime(["2024-03-15", None]),
        "spans": [{"at": [0, 5]}, {"at": []}],
    }
).set_axis(["x", "y"])
for codec in ["snappy", "gzip", "zstd", "brotli", "lz4"]:
    frame.to_parquet(here / f"{codec}.parquet", compression=codec, row_group_size=1)
pd.DataFrame({"text": ["x" * 5000] * 500}).to_parquet(here / "repeated.parquet")
