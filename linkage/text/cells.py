"""Any value of a query as text."""

import json
from typing import Any


def as_text(cell: Any) -> str:
    if isinstance(cell, list | dict | bool):
        return json.dumps(cell, default=str, ensure_ascii=False)
    return "" if cell is None else str(cell)
