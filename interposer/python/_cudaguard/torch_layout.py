"""Finds out how this release of PyTorch lays out its objects, by looking for known values in some made for it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_bool, c_double, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from typing import Any

from . import guard
from .guard import WORD, offset_of, words

SEARCHED, RECORD_WORDS, TYPES, SCOPES, VALUE_BYTES = 24, 96, 64, 10, 16
TAG = 0xFFFFFFFF
# Making a tensor of another type warns, or needs more than a size.
TYPE_NAMES = (
    "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64 complex64 complex128 "
    "float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz float8_e8m0fnu float4_e2m1fn_x2"
).split()


class Layout(ctypes.Structure):
    """As in torch.c."""

    OFFSETS = "inputs outputs none_tag tensor_tag list_tag items storage shape offset size type data bytes".split()
    _fields_ = [
        *[(name, c_int64) for name in OFFSETS],
        ("observer", c_uint64),
        *[(name, c_void_p) for name in ("name", "disable", "enable")],
        ("element_sizes", c_uint8 * TYPES),
    ]


class Callback(ctypes.Structure):
    """at::RecordFunctionCallback."""

    _fields_ = [
        ("begin", c_void_p),
        ("end", c_void_p),
        ("probability", c_double),
        ("scopes", c_bool * SCOPES),
        ("needs_inputs", c_bool),
        ("needs_outputs", c_bool),
        ("needs_ids", c_bool),
    ]


def address(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0


def add_observer(add: Any) -> int:
    """Registers the guard's, for operators only, with their inputs and outputs."""
    begin, end = guard.library.cudaguard_torch_begin, guard.library.cudaguard_torch_end
    add.restype, add.argtypes = c_uint64, [Callback]
    return int(add(Callback(address(begin), address(end), 1.0, (c_bool * SCOPES)(True), True, True, False)))


def find_tensor(torch: Any, layout: Layout) -> None:
    tensor = torch.empty(1009, dtype=torch.int16, device="cpu").as_strided((3, 5), (29, 2), 41)
    storage = tensor.untyped_storage()
    inside = words(tensor._cdata, SEARCHED)
    layout.storage = offset_of([storage._cdata], inside, "a tensor's storage")
    layout.shape = offset_of([2, 3, 5], inside, "a tensor's shape")
    if inside[layout.shape // WORD + 6 : layout.shape // WORD + 8] != [29, 2]:
        raise LookupError("cannot find a tensor's strides")
    layout.offset = offset_of([41, 15], inside, "a tensor's offset and size")
    layout.size = layout.offset + WORD
    layout.type = layout.size + WORD
    layout.data = offset_of([storage.data_ptr()], words(storage._cdata, SEARCHED), "a storage's address")
    layout.bytes = offset_of([2018], words(storage._cdata, SEARCHED), "a storage's size")


def find_types(torch: Any, layout: Layout) -> None:
    for name in TYPE_NAMES:
        if hasattr(torch, name):
            tensor = torch.empty(1, dtype=getattr(torch, name), device="cpu")
            index = ctypes.c_uint16.from_address(tensor._cdata + layout.type).value
            if index >= TYPES or layout.element_sizes[index]:
                raise LookupError("cannot find a tensor's type")
            layout.element_sizes[index] = tensor.element_size()


def observe(library: ctypes.CDLL, operator: Callable[[], Any], look: Callable[[int, bool], None]) -> Any:
    """Runs an operator, and calls `look` with its record at its beginning and its end."""
    records = []

    def look_at_outermost(record: int, has_ended: bool) -> None:
        records.append(record)
        if record == records[0]:
            look(record, has_ended)

    probe = CFUNCTYPE(None, c_size_t, c_bool)(look_at_outermost)
    guard.library.cudaguard_torch_probe(probe)
    observer = add_observer(library._ZN2at22addThreadLocalCallbackENS_22RecordFunctionCallbackE)
    try:
        return operator()
    finally:
        library._ZN2at14removeCallbackEm(c_uint64(observer))
        guard.library.cudaguard_torch_probe(None)


def find_record(torch: Any, library: ctypes.CDLL, layout: Layout) -> None:
    """index takes a tensor and a list, here of None and a tensor, and gives a tensor."""
    tensor, index = torch.zeros(2, 2, device="cpu"), torch.zeros(1, dtype=torch.int64, device="cpu")
    inputs, results = [], {}

    def look(record: int, has_ended: bool) -> None:
        inside = words(record, RECORD_WORDS)
        for place, (first, second) in enumerate(zip(inside, inside[1:])):  # noqa: B905
            values = words(first, 4)
            if has_ended and second - first == VALUE_BYTES and values:
                results[values[0]] = place * WORD
            elif not has_ended and second == 2 and values[:1] == [tensor._cdata]:
                inputs.append((place * WORD, values, [(word, words(word, 4)) for word in words(values[2], 5)]))

    result = observe(library, lambda: torch.ops.aten.index.Tensor(tensor, [None, index]), look)
    if not inputs or result._cdata not in results:
        raise LookupError("cannot find an operator's inputs and outputs")
    layout.inputs, values, lists = inputs[0]
    layout.outputs = results[result._cdata]
    layout.tensor_tag, layout.list_tag = values[1] & TAG, values[3] & TAG
    start, items = next((start, items) for start, items in lists if items[2:3] == [index._cdata])
    layout.items = offset_of([start, start + 2 * VALUE_BYTES], [word for word, _ in lists], "a list's items")
    layout.none_tag = items[1] & TAG


def find_layout(torch: Any, library: ctypes.CDLL) -> Layout:
    layout = Layout()
    find_tensor(torch, layout)
    find_types(torch, layout)
    find_record(torch, library, layout)
    layout.name = address(library._ZNK2at14RecordFunction4nameEv)
    layout.disable = address(library._ZN2at15disableCallbackEm)
    layout.enable = address(library._ZN2at16reenableCallbackEm)
    return layout
