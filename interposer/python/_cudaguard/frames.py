"""Finds out how this interpreter lays out its frames, by looking for known values in two of them."""

from __future__ import annotations

import atexit
import ctypes
import sys
from types import CodeType, FrameType

from . import guard
from .guard import WORD, offset_of, words

SEARCHED = 32  # words of each object
POINTER_TAGS = 3


def interpreters_frame(frame: FrameType) -> int:
    """From 3.11 on, a frame object only points to the frame, after its f_back."""
    return id(frame) if sys.version_info < (3, 11) else words(id(frame) + object.__basicsize__ + WORD, 1)[0]


def integer_offset(address: int, value: int, what: str) -> int:
    halves = [half for word in words(address, SEARCHED) for half in (word & 0xFFFFFFFF, word >> 32)]
    skipped = object.__basicsize__ // 4
    return offset_of([value], halves[skipped:], what) // 2 + skipped * 4


def find_current(frame: int, state: list[int], behind: list[list[int]]) -> list[int]:
    if frame in state:
        return [offset_of([frame], state, "the current frame"), -1]
    through = [frame in candidate for candidate in behind].index(True)
    return [through * WORD, offset_of([frame], behind[through], "the current frame")]


def find_position(caller: FrameType) -> list[int]:
    frame = interpreters_frame(caller)
    if sys.version_info < (3, 11):
        unit = 2 if sys.version_info >= (3, 10) else 1
        return [integer_offset(frame, caller.f_lasti // unit, "a frame's position"), unit]
    instruction = id(caller.f_code) + CodeType.__basicsize__ + caller.f_lasti
    return [offset_of([instruction], words(frame, SEARCHED), "a frame's position"), 0]


def find_layout() -> list[int]:
    """As Layout in frames.c. The thread's state is read with no call of Python code, which would change it."""
    this, caller = sys._getframe(), sys._getframe(1)
    get_state = ctypes.PYFUNCTYPE(ctypes.c_size_t)(("PyGILState_GetThisThreadState", ctypes.pythonapi))
    state = list((ctypes.c_size_t * SEARCHED).from_address(get_state()))
    behind = []
    for word in state:
        copy = (ctypes.c_size_t * 2)()
        guard.library.cudaguard_python_read(copy, word, ctypes.sizeof(copy))
        behind.append(list(copy))
    frame, code = words(interpreters_frame(this), SEARCHED), this.f_code
    inside_code = words(id(code), SEARCHED)
    return [
        *find_current(interpreters_frame(this), state, behind),
        offset_of([interpreters_frame(caller)], frame, "a frame's caller"),
        offset_of([id(code)], [word & ~POINTER_TAGS for word in frame], "a frame's code"),
        *find_position(caller),
        offset_of([id(CodeType)], inside_code, "an object's type"),
        offset_of([id(code.co_filename)], inside_code, "a function's file"),
        offset_of([id(code.co_name)], inside_code, "a function's name"),
        integer_offset(id(code), code.co_firstlineno, "a function's first line"),
        CodeType.__basicsize__,
        id(CodeType),
    ]


def attach() -> None:
    if "t" in sys.abiflags:
        raise LookupError("a free-threaded interpreter's frames cannot be read")
    layout = find_layout()
    guard.library.cudaguard_python_read_frames((ctypes.c_int64 * len(layout))(*layout))
    atexit.register(guard.library.cudaguard_python_read_frames, None)
