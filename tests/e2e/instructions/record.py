#!/usr/bin/env python3
"""Prints what a CUDA runtime makes of each form, a line for each: record.py libcudart.so.13 | xz > recording.txt.xz

With a recording as a second argument it prints only the forms that differ from that, and fails if there are any.
"""

import hashlib
import lzma
import math
import struct
import sys

from device import Device
from forms import Form, all_forms
from operands import THREADS, bits_of, decode, element_of

SAMPLED = 11  # of an approximate result, every so many threads' are kept


def without_payloads(form: Form, results: bytes) -> list[int]:
    """PTX does not say which NaN a double or a tf32 comes out as."""
    values = list(struct.unpack(f"{len(results) // 8}Q", results))
    for row, kind in enumerate(form.results):
        for i in range(row * THREADS, (row + 1) * THREADS) if kind in ("f64", "tf32") else []:
            values[i] = (1 << bits_of(kind) - 1) - 1 if math.isnan(decode(kind, values[i])) else values[i]
    return values


def summarize(form: Form, results: bytes) -> str:
    values = without_payloads(form, results)
    if form.error:
        return " ".join(f"{value:x}" for value in values[::SAMPLED])
    return hashlib.sha256(struct.pack(f"{len(values)}Q", *values)).hexdigest()[:12]


def numbers(form: Form, summary: str) -> list[float]:
    kind = element_of(form.results[0])
    shifts = range(0, bits_of(form.results[0]), bits_of(kind))
    return [decode(kind, int(word, 16) >> shift) for word in summary.split() for shift in shifts]


def agrees(form: Form, summary: str, recorded: str) -> bool:
    if not form.error:
        return summary == recorded
    relative, absolute = form.error
    pairs = zip(numbers(form, summary), numbers(form, recorded), strict=True)
    return all(
        math.isclose(a, b, rel_tol=relative, abs_tol=absolute) or (math.isnan(a) and math.isnan(b)) for a, b in pairs
    )


def main(runtime: str, recording: str = "") -> int:
    device, forms = Device(runtime), all_forms()
    kernels = device.load_all(forms)
    summaries = [summarize(form, device.run(kernel, form)) for form, kernel in zip(forms, kernels, strict=True)]
    if not recording:
        print("\n".join(f"{form.name}\t{summary}" for form, summary in zip(forms, summaries, strict=True)))
        return 0
    with lzma.open(recording, "rt") as lines:
        recorded = dict(line.rstrip("\n").split("\t") for line in lines)
    wrong = [
        form.name
        for form, summary in zip(forms, summaries, strict=True)
        if form.name not in recorded or not agrees(form, summary, recorded[form.name])
    ]
    print("\n".join([*wrong, f"{len(forms) - len(wrong)} of {len(forms)} forms agree"]))
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
