"""dlt's side of the benchmark, and the Parquet files that it and the command read.

by_dlt.py convert CSV PARQUET
by_dlt.py load PARQUET URL SCHEMA FOLDER    prints the seconds, without Python's start and the imports
"""

import sys
import time

import dlt
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from dlt.sources.helpers.transform import add_row_hash_to_table


def convert(csv, parquet):
    types = {"credit_limit": pa.decimal128(12, 2), "segment": pa.int32(), "updated_at": pa.timestamp("us")}
    options = pyarrow.csv.ConvertOptions(
        column_types=types, strings_can_be_null=True, true_values=["t"], false_values=["f"]
    )
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(csv, convert_options=options), parquet)


def load(parquet, url, schema, folder):
    disposition = {"disposition": "merge", "strategy": "scd2", "row_version_column_name": "row_hash"}

    @dlt.resource(name="dim", write_disposition=disposition)
    def rows():
        yield pyarrow.parquet.read_table(parquet)

    start = time.perf_counter()
    destination = dlt.destinations.postgres(url)
    pipeline = dlt.pipeline("bench", destination=destination, dataset_name=schema, pipelines_dir=folder)
    # CSV is its fastest way into Postgres.
    pipeline.run(rows().add_map(add_row_hash_to_table("row_hash")), loader_file_format="csv")
    print(time.perf_counter() - start)


{"convert": convert, "load": load}[sys.argv[1]](*sys.argv[2:])
