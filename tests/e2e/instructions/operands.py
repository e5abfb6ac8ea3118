"""Operands for every thread of a test kernel: each pair of edge values first, and then seeded random ones."""

import functools
import math
import random
import struct

THREADS = 768
REALS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "f32": (8, 23),
    "f64": (11, 52),
    "e4m3": (4, 3),
    "e5m2": (5, 2),
    "tf32": (8, 23),
}
EDGES = 20


def element_of(kind: str) -> str:
    return kind.removesuffix("x2")


def bits_of(kind: str) -> int:
    if kind.endswith("x2"):
        return 2 * bits_of(element_of(kind))
    return 1 + sum(REALS[kind]) if kind in REALS else 1 if kind == "pred" else int(kind[1:])


def encode(kind: str, value: float) -> int:
    """Cuts off the bits that the type lacks. The value is zero, or normal in that type."""
    exponent_bits, fraction_bits = REALS[kind]
    double: int = struct.unpack("Q", struct.pack("d", abs(value)))[0]
    exponent = (double >> 52) - 1023 + (1 << exponent_bits - 1) - 1
    magnitude = exponent << fraction_bits | (double & (1 << 52) - 1) >> 52 - fraction_bits if value else 0
    return (value < 0) << exponent_bits + fraction_bits | magnitude


def decode(kind: str, bits: int) -> float:
    exponent_bits, fraction_bits = REALS[kind]
    sign = -1 if bits >> exponent_bits + fraction_bits & 1 else 1
    exponent, fraction = bits >> fraction_bits & (1 << exponent_bits) - 1, bits & (1 << fraction_bits) - 1
    if exponent == (1 << exponent_bits) - 1:
        return math.nan if fraction else sign * math.inf
    significand = fraction | (exponent > 0) << fraction_bits
    return sign * math.ldexp(significand, max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits)


def edges(kind: str) -> list[int]:
    bits = bits_of(kind)
    top = 1 << bits - 1
    if kind not in REALS:
        values = [0, 1, 2, 3, 7, 31, 32, 33, 64, 127, 128, 255, 256, 32768, -1, -2, -129, top - 1, top, top + 1]
        return [value & 2 * top - 1 for value in values]
    normal = 1 << REALS[kind][1]
    infinity, one = top - normal, encode(kind, 1)
    both_signs = [0, 1, normal, one, encode(kind, 2.5), infinity - 1, infinity]
    others = [normal - 1, one + 1, one - 1, encode(kind, 0.5), encode(kind, -1.5), infinity + normal // 2]
    return [*both_signs, *(value | top for value in both_signs), *others]


def draw(kind: str, chance: random.Random) -> int:
    """Reals are mostly near 1, near the limits of integers and narrower reals, or have few bits and so make ties."""
    bits = bits_of(kind)
    if kind not in REALS:
        value = chance.getrandbits(bits) >> (chance.getrandbits(6) % bits if chance.getrandbits(1) else 0)
        return (-value if chance.getrandbits(2) == 0 else value) & (1 << bits) - 1
    exponent_bits, fraction_bits = REALS[kind]
    bias, reach = (1 << exponent_bits - 1) - 1, (3, 3, 30, 66, 150, 1024)[chance.getrandbits(8) % 6]
    exponent = bias + chance.getrandbits(16) % (2 * min(reach, bias) + 1) - min(reach, bias)
    dropped = chance.getrandbits(8) % fraction_bits if chance.getrandbits(1) else 0
    fraction = chance.getrandbits(fraction_bits) >> dropped << dropped
    return chance.getrandbits(1) << bits - 1 | exponent << fraction_bits | fraction


def typical(kind: str, position: int, chance: random.Random) -> list[int]:
    if kind.endswith("x2"):
        low = typical(element_of(kind), position, chance)
        return [value | low[i * 7 % THREADS] << bits_of(kind) // 2 for i, value in enumerate(low)]
    if kind == "pred":
        return [chance.getrandbits(1) for _ in range(THREADS)]
    values = edges(kind)
    picks = [(i % EDGES, i // EDGES, (i * 7 + i // EDGES * 3) % EDGES)[position % 3] for i in range(EDGES * EDGES)]
    return [values[pick] for pick in picks] + [draw(kind, chance) for _ in range(THREADS - len(picks))]


def whole_numbers(kind: str, chance: random.Random) -> int:
    """A register full of small ones, whose products and sums are exact."""
    if kind not in REALS:
        return chance.getrandbits(32)
    count = max(32 // bits_of(kind), 1)
    return sum(encode(kind, chance.getrandbits(3) - 4) << i * bits_of(kind) for i in range(count))


@functools.cache
def operands(source: str, position: int) -> bytes:
    """Eight bytes for each thread. A source is a type, alone or as in "f16:whole", "u32:0:40" and "f32:-7:7"."""
    kind, *how = source.split(":")
    chance = random.Random(f"{source} {position}")
    if how == ["whole"]:
        values = [whole_numbers(kind, chance) for _ in range(THREADS)]
    elif how:
        low, high = float(how[0]), float(how[1])
        numbers = [low + (high - low) * chance.random() for _ in range(THREADS)]
        values = [encode(kind, x) if kind in REALS else math.floor(x) & (1 << bits_of(kind)) - 1 for x in numbers]
    else:
        values = typical(kind, position, chance)
    return struct.pack(f"{THREADS}Q", *values)
