"""Keeps a spreadsheet from running an exported cell, in a way that import can undo exactly."""

_RISKY_STARTS = tuple("=+-@＝＋－＠'")


def defuse(cell: str) -> str:
    return f"'{cell}" if _is_risky(cell) else cell


def restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_risky(cell[1:]) else cell


def _is_risky(cell: str) -> bool:
    return cell.startswith(_RISKY_STARTS) or cell[:1].isspace()
