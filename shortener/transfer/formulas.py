"""Keeps a spreadsheet from running an exported cell, in a way that import can undo exactly."""

import re

_RISKY_STARTS = tuple("=+-@＝＋－＠'")
# A spreadsheet that splits at semicolons or tabs starts a cell there, and at any line break.
_BREAK = r"([;\t\r\n])"
_RISK_AHEAD = rf"""(?=(?:"|[^\S\t\r\n])*+[{re.escape("".join(_RISKY_STARTS))}])"""
_INNER_RISK = re.compile(f"{_BREAK}{_RISK_AHEAD}")
_INNER_GUARD = re.compile(f"{_BREAK}'{_RISK_AHEAD}")


def defuse(cell: str) -> str:
    if _INNER_RISK.search(cell):
        cell = _INNER_RISK.sub(r"\1'", cell)
    return f"'{cell}" if _is_risky(cell) else cell


def restore(cell: str) -> str:
    if "'" not in cell:
        return cell
    cell = _INNER_GUARD.sub(r"\1", cell)
    return cell[1:] if cell.startswith("'") and _is_risky(cell[1:]) else cell


def _is_risky(cell: str) -> bool:
    return cell.startswith(_RISKY_STARTS) or cell[:1].isspace()
