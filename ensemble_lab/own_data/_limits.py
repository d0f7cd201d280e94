"""The largest table that is taken. docs/own-data.md states these too."""

MOST_BYTES = 500 * 2**20
MOST_ROWS = 1_000_000
MOST_COLUMNS = 2000  # in the file, and again after encoding
MOST_CELLS = 200_000_000  # after encoding, at eight bytes each


def too_many_rows() -> ValueError:
    return ValueError(f"The table has more than {MOST_ROWS:,} rows, the limit. Pass a sample.")
