"""The API table, compiled and loaded into Python."""

import ctypes
import subprocess
from pathlib import Path
from typing import Any


class Parameter(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("role", ctypes.c_int), ("size", ctypes.c_ubyte))


class Row(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("family_action_space", ctypes.c_int * 3),
        ("flags", ctypes.c_uint),
        ("parameters", Parameter * 26),
    )

    def parameter_names(self) -> list[str]:
        return [parameter.name.decode() for parameter in self.parameters if parameter.role]


def load(root: Path, library: Path) -> Any:
    subprocess.run(["cc", "-shared", "-fPIC", "-I.", *root.glob("rules/api*.c"), "-o", library], cwd=root, check=True)
    table: Any = ctypes.CDLL(str(library))
    table.api_at.restype = table.api_find.restype = ctypes.POINTER(Row)
    table.api_knows_symbol.restype = ctypes.c_bool
    table.rows = {(row := table.api_at(i).contents).name.decode(): row for i in range(table.api_count())}
    return table
