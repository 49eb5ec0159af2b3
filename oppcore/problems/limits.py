"""How large a table or a problem may be."""

MAX_BYTES = 50 * 2**20  # of a file: reading takes several times as much memory
MAX_UNPACKED_BYTES = 200 * 2**20  # a workbook is a zip archive
MAX_ROWS = 1_000_000  # about what a spreadsheet holds
MAX_INPUTS = 20  # local rules need too many samples beyond this
MAX_OUTPUTS = 20  # of a formula: each costs a search for its range
MAX_COLUMNS = 2_000  # more would not fit a menu
MAX_CELLS = 30_000_000  # empty cells cost memory but no bytes, so MAX_BYTES does not bound them


def check_size(*, n_rows: int = 0, n_columns: int = 0, n_cells: int = 0) -> None:
    """Raise a ValueError if a table is too large."""
    if n_rows > MAX_ROWS:
        raise ValueError(f"It has more than {MAX_ROWS:,} rows; keep a sample of them.")
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"It has more than {MAX_COLUMNS:,} columns; keep the ones you need.")
    if n_cells > MAX_CELLS:
        raise ValueError(f"It spans more than {MAX_CELLS:,} cells; keep the rows and columns you need.")
