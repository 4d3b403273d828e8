"""Tables whose columns come with their types: pandas and Polars frames, and Parquet files."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UsageError
from .. import limits
from ..reading import Reading
from .sheet import Cells, Sheet, check_width


def of_frame(frame: Any) -> Sheet:
    if hasattr(frame, "iloc"):
        return Sheet([str(name) for name in frame.columns], [_from_pandas(column) for _, column in frame.items()])
    if not hasattr(frame, "__arrow_c_stream__"):
        raise UsageError(f"a {type(frame).__name__} cannot be read. Pass a pandas or Polars DataFrame.")
    table = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
    return Sheet(table.column_names, table.columns)


def of_parquet(path: Path, reading: Reading) -> Sheet:
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    metadata, schema = file.metadata, file.schema_arrow
    check_width(
        len(schema), sum(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in schema.types), reading
    )
    stored = sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    limits.check_size(max(stored, 8 * metadata.num_rows * metadata.num_columns))
    # Text that repeats is stored once. It stays so until its whole length is known.
    texts = [
        field.name for field in schema if field.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    ]
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    table = parquet.ParquetFile(path, read_dictionary=texts).read(flat)
    limits.check_size(sum(_length(chunk) for name in texts for chunk in table[name].chunks))
    # pandas stores an index last, where it would be taken for the target.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    fields = sorted(schema, key=lambda field: field.name not in index)
    unread = pa.repeat(b"", table.num_rows)
    return Sheet(
        [field.name for field in fields], [table[f.name].cast(f.type) if f.name in flat else unread for f in fields]
    )


def _length(chunk: pa.DictionaryArray) -> int:
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _from_pandas(column: Any) -> Cells:
    if hasattr(column, "sparse"):
        column = column.sparse.to_dense()
    if hasattr(column, "cat"):
        levels = [str(level).removesuffix(".0") for level in column.cat.categories]
        codes = column.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(codes, pa.array(levels, pa.string()), mask=codes < 0)
    try:
        return pa.array(column.astype("string") if column.dtype == object else column, from_pandas=True)
    except pa.ArrowException:  # such as complex numbers
        return pa.repeat(b"", len(column))
