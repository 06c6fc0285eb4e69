"""Tables in Markdown."""


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Print a table whose columns line up, and then an empty line."""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in (header, ["-" * width for width in widths], *rows):
        print(f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths))} |")
    print()
