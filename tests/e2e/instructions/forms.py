"""The instructions that are held to a real card, each in a few lines of PTX.

A body reads %a0, %a1... and writes %d0, %d1... It may use %t, its thread's number; %g, %s and %l, the addresses of 64 bytes
of its own in global, shared and local memory; %texture; and %x0... (32 bits), %y0... (64 bits) and %q0... (predicates).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from operands import bits_of


@dataclass(frozen=True)
class Texture:
    extent: tuple[int, int, int]
    channel: str = "f32"
    channels: int = 4
    flags: int = 0  # of the array
    mode: int = 1  # clamp
    filters: bool = False
    normalized: bool = False
    as_float: bool = False
    memory: str = "array"  # or "linear", "pitched" or "surface"


@dataclass(frozen=True)
class Form:
    name: str
    body: str
    results: Sequence[str]
    sources: Sequence[str]
    error: tuple[float, float] | None = None  # relative and absolute
    needs_all_lanes: bool = False
    texture: Texture | None = None


Forms = Iterator[Form]
SIGNED, UNSIGNED, BITS = (["s16", "s32", "s64"], ["u16", "u32", "u64"], ["b16", "b32", "b64"])
INTEGERS, WORDS = [*SIGNED, *UNSIGNED], ["s32", "s64", "u32", "u64"]
HALVES, BFLOATS = ["f16", "f16x2"], ["bf16", "bf16x2"]
ROUNDINGS, WHOLE_ROUNDINGS = [".rn", ".rz", ".rm", ".rp"], [".rni", ".rzi", ".rmi", ".rpi"]
FTZ, SAT = ["", ".ftz"], ["", ".sat"]
ORDERS = ["eq", "ne", "lt", "le", "gt", "ge"]
REAL_ORDERS = [*ORDERS, "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"]
COUNT = "u32:0:72"


def listed(letter: str, count: int, first: int = 0) -> str:
    return "{" + ", ".join(f"%{letter}{first + i}" for i in range(count)) + "}"


def plain(mnemonic: str, result: str, *sources: str, error: tuple[float, float] | None = None) -> Form:
    return Form(mnemonic, f"{mnemonic} %d0, {listed('a', len(sources))[1:-1]};", [result], sources, error)


def same(stems: Sequence[str], kinds: Sequence[str], count: int, *words: Sequence[str]) -> Forms:
    for stem, kind, chosen in product(stems, kinds, product(*words)):
        yield plain(f"{stem}{''.join(chosen)}.{kind}", kind, *[kind] * count)


def integers() -> Forms:
    yield from same(["add", "sub", "mul.lo", "mul.hi", "min", "max", "div", "rem"], INTEGERS, 2)
    yield from same(["mad.lo", "mad.hi", "sad"], INTEGERS, 3)
    yield from same(["abs", "neg"], SIGNED, 1)
    yield from same(["add.sat", "sub.sat", "min.relu", "max.relu"], ["s32"], 2)
    yield from same(["add", "min", "max"], ["u16x2", "s16x2"], 2)
    yield from same(["min.relu", "max.relu"], ["s16x2"], 2)
    yield from same(["mul24.lo", "mul24.hi"], ["s32", "u32"], 2)
    yield from same(["mad24.lo", "mad24.hi"], ["s32", "u32"], 3)
    yield from same(["mad.hi.sat", "mad24.hi.sat"], ["s32"], 3)
    for kind in ("s16", "s32", "u16", "u32"):
        wide = f"{kind[0]}{2 * bits_of(kind)}"
        yield plain(f"mul.wide.{kind}", wide, kind, kind)
        yield plain(f"mad.wide.{kind}", wide, kind, kind, wide)
    for kind, (first, second, third) in product(
        WORDS,
        [("add", "addc", ""), ("sub", "subc", ""), ("mad.lo", "madc.hi", ", %a2"), ("mad.hi", "madc.lo", ", %a2")],
    ):
        body = f"{first}.cc.{kind} %d0, %a0, %a1{third}; {second}.cc.{kind} %d1, %a1, %a2{third}; {second}.{kind} %d2, %a2, %a0{third};"
        yield Form(f"{first}.cc.{kind}", body, [kind] * 3, [kind] * 3)
    for stem, a, b in product(["dp4a", "dp2a.lo", "dp2a.hi"], ["u32", "s32"], ["u32", "s32"]):
        yield plain(f"{stem}.{a}.{b}", "u32", "u32", "u32", "u32")
    for stem, count, kind, word in product(
        ["vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"], "24", ["u32", "s32"], ["", ".sat", ".add"]
    ):
        yield plain(f"{stem}{count}.{kind}.{kind}.{kind}{word}", "u32", "u32", "u32", "u32")
    for count, kind, order in product("24", ["u32", "s32"], ORDERS):
        yield plain(f"vset{count}.{kind}.{kind}.{order}", "u32", "u32", "u32", "u32")


def bits() -> Forms:
    yield from same(["and", "or", "xor"], [*BITS, "pred"], 2)
    yield from same(["not", "mov"], [*BITS, "pred"], 1)
    yield from same(["cnot"], BITS, 1)
    yield from same(["brev"], ["b32", "b64"], 1)
    yield from same(["prmt"], ["b32"], 3)
    for mode in ("f4e", "b4e", "rc8", "ecl", "ecr", "rc16"):
        yield plain(f"prmt.b32.{mode}", "b32", "b32", "b32", "b32")
    for table in (0x96, 0xE8, 0x1B):
        yield Form(f"lop3.b32 {table}", f"lop3.b32 %d0, %a0, %a1, %a2, {table};", ["b32"], ["b32"] * 3)
    for stem, kind in [*product(["shl"], BITS), *product(["shr"], [*BITS, *INTEGERS])]:
        yield plain(f"{stem}.{kind}", kind, kind, COUNT)
    for way, limit in product("lr", ["clamp", "wrap"]):
        yield plain(f"shf.{way}.{limit}.b32", "b32", "b32", "b32", COUNT)
    for stem, kind in [*product(["popc", "clz"], ["b32", "b64"]), *product(["bfind", "bfind.shiftamt"], WORDS)]:
        yield plain(f"{stem}.{kind}", "u32", kind)
    for kind in WORDS:
        yield plain(f"bfe.{kind}", kind, kind, COUNT, COUNT)
    for kind in ("b32", "b64"):
        yield plain(f"bfi.{kind}", kind, kind, kind, COUNT, COUNT)
    for limit in ("clamp", "wrap"):
        yield plain(f"bmsk.{limit}.b32", "b32", "u32:0:40", "u32:0:40")
        yield from (plain(f"szext.{limit}.{kind}", kind, kind, "u32:0:40") for kind in ("u32", "s32"))
    yield plain("fns.b32", "b32", "b32", "u32:0:32", "s32:-6:7")
    for whole, part, count in [("b32", "b16", 2), ("b64", "b32", 2), ("b64", "b16", 4)]:
        yield Form(f"mov.{whole} packs {part}", f"mov.{whole} %d0, {listed('a', count)};", [whole], [part] * count)
        yield Form(f"mov.{whole} unpacks {part}", f"mov.{whole} {listed('d', count)}, %a0;", [part] * count, [whole])


def reals() -> Forms:
    yield from same(["add", "sub", "mul"], ["f32"], 2, ["", *ROUNDINGS], FTZ, SAT)
    yield from same(["add", "sub", "mul"], ["f64"], 2, ["", *ROUNDINGS])
    yield from same(["add", "sub", "mul"], HALVES, 2, FTZ, SAT)
    yield from same(["add", "sub", "mul"], BFLOATS, 2)
    yield from same(["fma", "mad"], ["f32"], 3, ROUNDINGS, FTZ, SAT)
    yield from same(["fma", "mad"], ["f64"], 3, ROUNDINGS)
    yield from same(["fma.rn"], HALVES, 3, FTZ, ["", ".sat", ".relu"])
    yield from same(["fma.rn"], BFLOATS, 3, ["", ".relu"])
    for stem, count in [("div", 2), ("rcp", 1), ("sqrt", 1)]:
        yield from same([stem], ["f32"], count, ROUNDINGS, FTZ)
        yield from same([stem], ["f64"], count, ROUNDINGS)
    yield from same(["abs", "neg"], ["f32", *HALVES], 1, FTZ)
    yield from same(["abs", "neg"], ["f64", *BFLOATS], 1)
    yield from same(["min", "max"], ["f32", *HALVES], 2, FTZ, ["", ".NaN"], ["", ".xorsign.abs"])
    yield from same(["min", "max"], BFLOATS, 2, ["", ".NaN"], ["", ".xorsign.abs"])
    yield from same(["min", "max"], ["f64"], 2)
    yield from same(["copysign"], ["f32", "f64"], 2)


def approximations() -> Forms:
    """The error is PTX's, and half a unit in the last place for the rounding of the accurate result."""
    least = 2**-149
    for ftz in FTZ:
        for stem in ("rcp", "sqrt", "rsqrt", "ex2"):
            yield plain(f"{stem}.approx{ftz}.f32", "f32", "f32", error=(2.5 * 2**-23, 2 * least))
        for stem in ("div.approx", "div.full"):
            yield plain(f"{stem}{ftz}.f32", "f32", "f32", "f32", error=(2.5 * 2**-23, 2 * least))
        for stem in ("sin", "cos"):
            yield plain(f"{stem}.approx{ftz}.f32", "f32", "f32:-6.28:6.28", error=(2**-24, 2**-20.5))
        yield plain(f"lg2.approx{ftz}.f32", "f32", "f32", error=(1.25 * 2**-22, 2**-22))
    yield plain("tanh.approx.f32", "f32", "f32", error=(2**-11, 0))
    yield plain("rsqrt.approx.f64", "f64", "f64", error=(2**-51, 0))
    yield from (plain(f"{stem}.approx.ftz.f64", "f64", "f64", error=(2**-19, 0)) for stem in ("rcp", "rsqrt"))
    for kind in HALVES:
        yield plain(f"ex2.approx.{kind}", kind, kind, error=(2**-9.9 + 2**-11, 2**-24))
        yield plain(f"tanh.approx.{kind}", kind, kind, error=(2**-11, 2**-10.987))
    for kind in BFLOATS:
        yield plain(f"ex2.approx.ftz.{kind}", kind, kind, error=(2**-7 + 2**-8, 0))
        yield plain(f"tanh.approx.{kind}", kind, kind, error=(2**-8, 2**-8))


def comparisons() -> Forms:
    integer_orders = [
        *product(ORDERS, INTEGERS),
        *product(["lo", "ls", "hi", "hs"], UNSIGNED),
        *product(["eq", "ne"], BITS),
    ]
    for order, kind in [*integer_orders, *product(REAL_ORDERS, ["f32", "ftz.f32", "f64", "f16", "ftz.f16", "bf16"])]:
        # CUDA 13.0's assembler loses the .ftz when it folds the test for the lanes that sit out into a comparison.
        yield replace(
            plain(f"setp.{order}.{kind}", "pred", *[kind.removeprefix("ftz.")] * 2), needs_all_lanes="ftz" in kind
        )
    for logic, kind in product(["and", "or", "xor"], ["s32", "f32", "f16x2", "bf16x2"]):
        yield Form(
            f"setp.lt.{logic}.{kind}",
            f"setp.lt.{logic}.{kind} %d0|%d1, %a0, %a1, !%a2;",
            ["pred"] * 2,
            [kind, kind, "pred"],
        )
    pairs = [
        *product(["u32", "s32", "f32"], ["s16", "u64", "f32", "f64"]),
        ("f16", "f16"),
        ("f16", "f32"),
        ("u16", "f16"),
        ("u32", "f16"),
        ("bf16", "f16"),
        ("u32", "bf16"),
    ]
    for result, kind in [*pairs, ("f16x2", "f16x2"), ("u32", "f16x2"), ("bf16x2", "bf16x2"), ("u32", "bf16x2")]:
        yield plain(f"set.le.{result}.{kind}", result, kind, kind)
        yield plain(f"set.ne.xor.{result}.{kind}", result, kind, kind, "pred")
    for kind in [*BITS, "s32", "u64", "f32", "f64"]:
        yield plain(f"selp.{kind}", kind, kind, kind, "pred")
        yield from (
            plain(f"slct{ftz}.{kind}.{by}", kind, kind, kind, by)
            for ftz, by in [("", "s32"), ("", "f32"), (".ftz", "f32")]
        )
    for test, kind in product(["finite", "infinite", "number", "notanumber", "normal", "subnormal"], ["f32", "f64"]):
        yield plain(f"testp.{test}.{kind}", "pred", kind)


def conversion(to: str, source: str, *words: Sequence[str], count: int = 1) -> Forms:
    for chosen in product(*words):
        yield plain(f"cvt{''.join(chosen)}.{to}.{source}", to, *[source] * count)


def conversions() -> Forms:
    every = ["s8", "u8", *INTEGERS]
    for to, source in product(every, every):
        fits = bits_of(to) > bits_of(source) and to[0] <= source[0] or to == source
        yield from conversion(to, source, [""] if fits else SAT)
    for real, whole in [*product(["f16", "f32", "f64"], every), *product(["bf16"], INTEGERS)]:
        yield from conversion(real, whole, ROUNDINGS)
        yield from conversion(whole, real, WHOLE_ROUNDINGS, FTZ if real == "f32" else [""])
    for kind in ("f16", "f32", "f64"):
        yield from conversion(kind, kind, ["", *WHOLE_ROUNDINGS], FTZ if kind == "f32" else [""], SAT)
        yield from conversion(kind, "s32", [".rn.sat"])
    for wide, narrow in [("f32", "f16"), ("f64", "f16"), ("f64", "f32"), ("f32", "bf16"), ("f64", "bf16")]:
        extras = [FTZ if "f32" in (wide, narrow) else [""], [""] if narrow == "bf16" else SAT]
        yield from conversion(wide, narrow, *extras)
        yield from conversion(narrow, wide, ROUNDINGS, *extras)
    yield from conversion("bf16", "bf16", WHOLE_ROUNDINGS)
    yield from conversion("bf16", "f16", [".rn"])
    yield from conversion("f16", "bf16", [".rn"])
    for kind in [*HALVES, *BFLOATS]:
        extras = [".relu", ".satfinite", ".relu.satfinite", *([""] if kind.endswith("x2") else [])]
        yield from conversion(kind, "f32", [".rn", ".rz"], extras, count=1 + kind.endswith("x2"))
    yield from conversion("tf32", "f32", [".rna", ".rna.satfinite", ".rn", ".rz", ".rn.relu"])
    for kind in ("e4m3x2", "e5m2x2"):
        yield from conversion(kind, "f32", [".rn.satfinite"], ["", ".relu"], count=2)
        yield from conversion(kind, "f16x2", [".rn.satfinite"], ["", ".relu"])
        yield from conversion("f16x2", kind, [".rn"], ["", ".relu"])
    yield from (plain(f"cvt.pack.sat.{kind}.s32", "u32", "s32", "s32") for kind in ("u16", "s16"))
    yield from (plain(f"cvt.pack.sat.{kind}.s32.b32", "u32", "s32", "s32", "b32") for kind in ("u8", "s8", "u4", "s4"))
    yield Form("cvt.s64.s32 of 64 bits", "cvt.s64.s32 %d0, %a0;", ["s64"], ["s64"])
    for kind, register in product(["s8", "u8"], ["b32", "b64"]):
        yield Form(f"cvt.{kind}.s32 into {register}", f"cvt.{kind}.s32 %d0, %a0;", [register], ["s32"])


PLACES = {".global": "[%g]", ".shared": "[%s]", ".local": "[%l]", "": "[%y0]"}
GENERIC = "cvta.shared.u64 %y0, %s; and.b32 %x0, %t, 1; setp.eq.u32 %q0, %x0, 0; @%q0 cvta.global.u64 %y0, %g;"


def transfers() -> Forms:
    for (space, at), kind, count in product(
        PLACES.items(), ["u8", "s8", "u16", "s16", "u32", "s32", "f32", "u64", "f64"], [1, 2, 4]
    ):
        for register in (
            {max(bits_of(kind), 16), 64 if kind[0] != "f" else bits_of(kind)} if count * bits_of(kind) <= 128 else []
        ):
            word = f"{space}{f'.v{count}' if count > 1 else ''}.{kind}"
            body = f"{GENERIC} st{word} {at}, {listed('a', count)}; fence.acq_rel.cta; ld{word} {listed('d', count)}, {at};"
            yield Form(f"st ld{word} with {register} bits", body, [f"b{register}"] * count, [f"b{register}"] * count)
    for store, load in [
        (".volatile", ".volatile"),
        (".release.gpu", ".acquire.gpu"),
        (".relaxed.sys", ".relaxed.sys"),
        (".global.cg", ".global.cv"),
    ]:
        yield Form(
            f"st{store} ld{load}", f"st{store}.u64 [%g], %a0; membar.gl; ld{load}.u32 %d0, [%g+4];", ["u32"], ["u64"]
        )
    yield Form(
        "ld.const ldu",
        "and.b32 %x0, %t, 12; cvt.u64.u32 %y0, %x0; mov.u64 %y1, table; add.u64 %y1, %y1, %y0; ld.const.s16 %d0, [%y1+2]; ldu.global.u32 %d1, [%in+8];",
        ["s32", "u32"],
        ["u32"],
    )
    tests = "".join(f"isspacep.{space} %d{i}, %y0;" for i, space in enumerate(["global", "shared", "local"]))
    yield Form("cvta isspacep", f"{GENERIC} @%a0 cvta.local.u64 %y0, %l; {tests}", ["pred"] * 3, ["pred"])
    back = "".join(
        f"cvta.{space}.u64 %y0, %{space[0]}; st.u32 [%y0], %a0; cvta.to.{space}.u64 %y0, %y0; ld.{space}.u32 %d{i}, [%y0];"
        for i, space in enumerate(["global", "shared", "local"])
    )
    yield Form("cvta.to", back, ["u32"] * 3, ["u32"])
    hints = "createpolicy.fractional.L2::evict_last.b64 %y0, 1.0; prefetch.global.L2 [%g]; prefetchu.L1 [%g]; nanosleep.u32 1; pmevent 1;"
    hints += "griddepcontrol.launch_dependents; griddepcontrol.wait; fence.proxy.async; applypriority.global.L2::evict_normal [%in], 128;"
    hints += "cp.async.bulk.prefetch.L2.global [%g], 16;"
    yield Form("hints", f"{hints} ld.global.nc.L2::cache_hint.L2::128B.u32 %d0, [%in], %y0;", ["u32"], ["u32"])


def atomics() -> Forms:
    operations = [
        *product(["add"], ["u32", "s32", "u64", "f32", "f64"]),
        *product(["add.noftz"], [*HALVES, *BFLOATS]),
        *product(["min", "max"], WORDS),
    ]
    operations += [
        *product(["and", "or", "xor", "exch", "cas"], ["b32", "b64"]),
        ("cas", "b16"),
        ("inc", "u32"),
        ("dec", "u32"),
    ]
    for space, (operation, kind) in product([".global", ".shared"], operations):
        at, width, count = PLACES[space], f"b{bits_of(kind)}", 3 if operation == "cas" else 2
        around = f"st{space}.{width} {at}, %a0; {{}}; ld.volatile{space}.{width} %d0, {at};"
        word = f"{space}.{operation}.{kind}"
        yield Form(
            f"atom{word}",
            around.format(f"atom{word} %d1, {at}, {listed('a', count - 1, 1)[1:-1]}"),
            [kind] * 2,
            [kind] * count,
        )
        if operation not in ("exch", "cas"):
            yield Form(f"red{word}", around.format(f"red{word} {at}, %a1"), [kind], [kind] * 2)
    body = "st.global.v2.f32 [%g], {%a0, %a1}; atom.global.add.v2.f32 {%d0, %d1}, [%g], {%a1, %a2}; ld.volatile.global.v2.f32 {%d2, %d3}, [%g];"
    yield Form("atom.global.add.v2.f32", body, ["f32"] * 4, ["f32"] * 3)


def together(name: str, body: str, results: Sequence[str], *sources: str) -> Form:
    return Form(name, body, results, sources, needs_all_lanes=True)


HALF_MASKS = "and.b32 %x0, %t, 16; shl.b32 %x0, 0xffff, %x0;"


def meetings() -> Forms:
    for mode, limit in product(["up", "down", "bfly", "idx"], [0, 0x1F, 0x1800, 0x181F, 0x100B]):
        yield together(
            f"shfl.sync.{mode} {limit}",
            f"shfl.sync.{mode}.b32 %d0|%d1, %a0, %a1, {limit}, -1;",
            ["b32", "pred"],
            "b32",
            "u32:0:40",
        )
    for mask, name in [("-1", ""), ("%x0", " by halves")]:
        for mode, kind in [("all", "pred"), ("any", "pred"), ("uni", "pred"), ("ballot", "b32")]:
            body = f"{HALF_MASKS} setp.lt.u32 %q0, %a0, 24; vote.sync.{mode}.{kind} %d0, %q0, {mask}; vote.sync.{mode}.{kind} %d1, !%q0, {mask};"
            yield together(f"vote.sync.{mode}{name}", body, [kind] * 2, "u32:0:25")
        for kind in ("b32", "b64"):
            body = f"{HALF_MASKS} match.any.sync.{kind} %d0, %a0, {mask}; match.all.sync.{kind} %d1|%d2, %a0, {mask};"
            yield together(f"match.sync.{kind}{name}", body, ["b32", "b32", "pred"], f"{kind}:0:1.05")
        for mode, kind in [*product(["add", "min", "max"], ["u32", "s32"]), *product(["and", "or", "xor"], ["b32"])]:
            yield together(
                f"redux.sync.{mode}.{kind}{name}",
                f"{HALF_MASKS} redux.sync.{mode}.{kind} %d0, %a0, {mask};",
                [kind],
                kind,
            )
    yield together(
        "elect.sync", "elect.sync %d0|%d1, -1; bar.warp.sync -1; activemask.b32 %d2;", ["b32", "pred", "b32"]
    )
    apart = "@%a1 bra A; add.u32 %x0, %a0, 1; shfl.sync.bfly.b32 %d0, %x0, 1, 31, -1; bra B; A: shfl.sync.bfly.b32 %d0, %a0, 2, 31, -1; B:"
    yield together("shfl.sync from two branches", apart, ["b32"], "b32", "pred")
    for name, (mode, kind) in product(["bar", "barrier"], [("popc", "u32"), ("and", "pred"), ("or", "pred")]):
        body = f"setp.lt.u32 %q0, %a0, 256; {name}.red.{mode}.{kind} %d0, 0, %q0; {name}.red.{mode}.{kind} %d1, 1, 256, !%q0;"
        yield together(f"{name}.red.{mode}", body, [kind] * 2, "u32:0:257")
    for name in ("bar", "barrier"):
        body = f"st.shared.u32 [%s], %a0; setp.lt.u32 %q0, %tid.x, 128; @%q0 bra A; {name}.arrive 1, 256; bra B; A: {name}.sync 1, 256; ld.shared.u32 %d0, [%s+8192]; B:"
        yield together(
            f"{name}.arrive",
            body.replace("setp.lt.u32 %q0, %tid.x,", "and.b32 %x0, %t, 255; setp.lt.u32 %q0, %x0,"),
            ["u32"],
            "u32",
        )
    registers = [
        "laneid",
        "lanemask_eq",
        "lanemask_lt",
        "lanemask_le",
        "lanemask_gt",
        "lanemask_ge",
        "ntid.x",
        "ntid.y",
        "nctaid.x",
        "tid.z",
    ]
    registers += ["dynamic_smem_size", "clusterid.x", "nclusterid.x", "cluster_ctarank", "cluster_nctarank"]
    yield together(
        "special registers",
        "".join(f"mov.u32 %d{i}, %{name};" for i, name in enumerate(registers)),
        ["u32"] * len(registers),
    )


def control() -> Forms:
    table = "T: .branchtargets A, B, C; brx.idx %a1, T; A: add.u32 %d0, %d0, 1; B: add.u32 %d0, %d0, %a0; C:"
    yield Form("brx.idx", table, ["u32"], ["u32", "u32:0:3"])
    yield Form("exit", "mov.u32 %d0, 7; @%a0 exit;", ["u32"], ["pred"])
    call = "{{ .param .b32 n; .param .b32 r; st.param.b32 [n], %a0; {}; ld.param.b32 %d0, [r]; }}"
    yield Form("call", call.format("call (r), triangle, (n)"), ["u32"], ["u32:0:9"])
    pointer = "mov.u64 %y0, triangle; P: .callprototype (.param .b32 _) _ (.param .b32 _); call (r), %y0, (n), P"
    yield Form("call through a pointer", call.format(pointer), ["u32"], ["u32:0:9"])


def asynchronous() -> Forms:
    fill, read = (
        "st.global.v2.u64 [%g], {%a0, %a1}; st.shared.v2.u64 [%s], {%a1, %a0}; fence.proxy.async;",
        "ld.shared.v2.u64 {%d0, %d1}, [%s];",
    )
    for words in (
        "ca.shared.global [%s], [%g], 4",
        "ca.shared.global [%s], [%g], 8, 3",
        "cg.shared.global [%s], [%g], 16, %a2",
        "ca.shared.global [%s], [%g], 16, %a3",
    ):
        body = f"{fill} cp.async.{words}; cp.async.commit_group; cp.async.wait_group 0; cp.async.wait_all; {read}"
        yield Form(f"cp.async.{words}", body, ["u64"] * 2, ["u64", "u64", "u32:0:17", "pred"])
    barrier = "[%s+32]"
    start, wait = (
        f"mbarrier.init.shared.b64 {barrier}, 1; {fill}",
        f"W: mbarrier.try_wait.parity.shared.b64 %q0, {barrier}, 0; @!%q0 bra W;",
    )
    bulk = f"mbarrier.arrive.expect_tx.shared.b64 _, {barrier}, 16; cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%s], [%g], 16, {barrier};"
    yield Form("cp.async.bulk to shared", f"{start} {bulk} {wait} {read}", ["u64"] * 2, ["u64"] * 2)
    signal = f"cp.async.ca.shared.global [%s], [%g], 16; cp.async.mbarrier.arrive.noinc.shared.b64 {barrier};"
    yield Form("cp.async.mbarrier.arrive", f"{start} {signal} {wait} {read}", ["u64"] * 2, ["u64"] * 2)
    back = "cp.async.bulk.global.shared::cta.bulk_group [%g], [%s], 16; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; ld.volatile.global.v2.u64 {%d0, %d1}, [%g];"
    yield Form("cp.async.bulk to global", f"{fill} {back}", ["u64"] * 2, ["u64"] * 2)
    steps = [
        "init.shared.b64 @, 4",
        "arrive.noComplete.shared.b64 %y0, @, 2",
        "pending_count.b64 %d0, %y0",
        "expect_tx.shared.b64 @, 8",
        "arrive_drop.shared.b64 %y1, @",
    ]
    steps += [
        "arrive.shared.b64 %y1, @",
        "test_wait.shared.b64 %d1, @, %y1",
        "complete_tx.shared.b64 @, 8",
        "test_wait.shared.b64 %d2, @, %y1",
    ]
    steps += [
        "arrive.shared.b64 %y1, @, 2",
        "test_wait.parity.shared.b64 %d3, @, 1",
        "arrive.shared.b64 _, @",
        "test_wait.parity.shared.b64 %d4, @, 1",
        "inval.shared.b64 @",
    ]
    yield Form(
        "mbarrier", "".join(f"mbarrier.{step.replace('@', barrier)};" for step in steps), ["u32", *["pred"] * 4], []
    )


def register_of(kind: str) -> str:
    return kind if kind in ("f32", "f64") else "b32"


def mma(shape: tuple[int, int, int], kind: str, total: str, word: str = "") -> Form:
    m, n, k = shape
    counts = [
        max(size * bits_of(of) // 32 // bits_of(register_of(of)), 1)
        for size, of in [(m * k, kind), (k * n, kind), (m * n, total)]
    ]
    name = f"mma.sync.aligned.m{m}n{n}k{k}.row.col{word if word == '.satfinite' else ''}.{total}.{kind}.{kind}.{total}{word if kind == 'b1' else ''}"
    lists = [listed("d", counts[2]), *(listed("a", count, sum(counts[:i])) for i, count in enumerate(counts))]
    return together(
        name,
        f"{name} {', '.join(lists)};",
        [register_of(total)] * counts[2],
        *[f"{kind}:whole"] * sum(counts[:2]),
        *[f"{total}:whole"] * counts[2],
    )


def wmma(shape: tuple[int, int, int], kind: str, total: str, layouts: tuple[str, str, str]) -> Form:
    """The fragments' layout is not specified, so the matrices go through each warp's 2 KiB of memory."""
    m, n, k = shape
    size, body, register = (
        f"m{m}n{n}k{k}",
        "and.b64 %y0, %g, -2048; cvt.u32.u64 %x0, %s; and.b32 %x0, %x0, 63;",
        "y" if kind == "f64" else "x",
    )
    lists, first = [], 1
    words = 8 if kind == "f64" else 4
    for i, (matrix, elements, of, layout) in enumerate(
        zip("abc", [m * k, k * n, m * n], [kind, kind, total], layouts, strict=True)
    ):
        count = 8 if of == "f16" and matrix != "c" else max(elements * bits_of(of) // (256 * words), 1)
        lists.append(listed("f" if of == "f32" else register, count, first))
        first += count
        body += "".join(
            f"st.global.b{8 * words} [%g+{at}], %a{2 * i + at // words % 3 % 2};" for at in range(0, 64, words)
        )
        body += (
            f"bar.sync 0; wmma.load.{matrix}.sync.aligned.{layout}.{size}.global.{of} {lists[-1]}, [%y0]; bar.sync 0;"
        )
    types = f"{total}.{total}" if kind == "f16" else f"{total}.{kind}.{kind}.{total}"
    name = f"wmma.mma{'.xor.popc' if kind == 'b1' else ''}.sync.aligned.{layouts[0]}.{layouts[1]}.{size}.{types}"
    body += f"{name} {lists[2]}, {', '.join(lists)}; wmma.store.d.sync.aligned.{layouts[2]}.{size}.global.{total} [%y0], {lists[2]}, {(n if layouts[2] == 'row' else m) + 8}; bar.sync 0;"
    body += "".join(f"ld.global.u64 %d{i}, [%g+{8 * i}];" for i in range(8))
    return together(f"{name} into {layouts[2]}", body, ["u64"] * 8, *[f"{kind}:whole"] * 4, *[f"{total}:whole"] * 2)


def matrices() -> Forms:
    for kind, total, depths in [
        ("f16", "f16", [8, 16]),
        ("f16", "f32", [8, 16]),
        ("bf16", "f32", [8, 16]),
        ("tf32", "f32", [4, 8]),
        ("f64", "f64", [4, 8, 16]),
        ("e4m3", "f32", [32]),
        ("e5m2", "f32", [32]),
    ]:
        yield from (mma((16, 8, depth), kind, total) for depth in depths)
    yield mma((8, 8, 4), "f64", "f64")
    for kind, word in [
        *product(["s8", "u8", "s4", "u4"], ["", ".satfinite"]),
        ("b1", ".and.popc"),
        ("b1", ".xor.popc"),
    ]:
        depth = 128 // bits_of(kind)
        yield from (mma(shape, kind, "s32", word) for shape in [(8, 8, depth), (16, 8, depth), (16, 8, 2 * depth)])
    for shape, (kind, total), layouts in product(
        [(16, 16, 16), (32, 8, 16), (8, 32, 16)],
        [("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("s8", "s32"), ("u8", "s32")],
        [("row", "col", "row"), ("col", "row", "col")],
    ):
        yield wmma(shape, kind, total, layouts)
    for shape, kind, total in [
        ((16, 16, 8), "tf32", "f32"),
        ((8, 8, 4), "f64", "f64"),
        ((8, 8, 32), "s4", "s32"),
        ((8, 8, 128), "b1", "s32"),
    ]:
        yield wmma(shape, kind, total, ("row", "col", "row"))
    for count, trans in product([1, 2, 4], ["", ".trans"]):
        word, fill = (
            f"sync.aligned.m8n8.x{count}{trans}.shared.b16",
            "st.shared.v4.b32 [%s], {%a0, %a1, %a2, %a3}; bar.sync 0;",
        )
        yield together(
            f"ldmatrix.{word}",
            f"{fill} ldmatrix.{word} {listed('d', count)}, [%s];",
            ["b32"] * count,
            *["b32:whole"] * 4,
        )
        yield together(
            f"stmatrix.{word}",
            f"{fill} stmatrix.{word} [%s], {listed('a', count)}; bar.sync 0; ld.shared.v4.b32 {listed('d', 4)}, [%s];",
            ["b32"] * 4,
            *["b32:whole"] * 4,
        )
    yield together("movmatrix", "movmatrix.sync.aligned.m8n8.trans.b16 %d0, %a0;", ["b32"], "b32:whole")


LAYERED, SURFACE, CUBE, GATHERS = 1, 2, 4, 8
GEOMETRIES = {
    "1d": ((8, 0, 0), 0),
    "2d": ((8, 5, 0), 0),
    "3d": ((8, 5, 3), 0),
    "a1d": ((8, 0, 3), LAYERED),
    "a2d": ((8, 5, 3), LAYERED),
    "cube": ((8, 8, 6), CUBE),
    "acube": ((8, 8, 12), CUBE | LAYERED),
}


def coordinates(geometry: str, source: str) -> tuple[str, list[str]]:
    sources = ["u32:0:4"] * geometry.startswith("a") + [source] * (3 if "cube" in geometry else int(geometry[-2]))
    return "{" + ", ".join(
        f"%a{min(i, len(sources) - 1)}" for i in range(4 if len(sources) > 2 else len(sources))
    ) + "}", sources


def fetch(stem: str, geometry: str, texture: Texture, source: str, extra: str = "") -> Form:
    """PTX gives no error for a filter. The weights have 8 bits, and the texels lie between 0 and 1."""
    at, sources = coordinates(geometry, source)
    result = "f32" if texture.as_float or texture.channel[0] == "f" else f"{texture.channel[0]}32"
    mnemonic = f"{stem}.{geometry}.v4.{result}.{source[:3]}"
    words = [
        mnemonic,
        texture.memory,
        f"{texture.channel}x{texture.channels}",
        ("wrap", "clamp", "mirror", "border")[texture.mode],
    ]
    name = " ".join([*words, *["normalized"] * texture.normalized, *["filtered"] * texture.filters])
    error = (0.0, 2**-7) if texture.filters else (2**-23, 0.0) if texture.as_float else None
    return Form(
        name,
        f"{mnemonic} {listed('d', 4)}, [%texture, {at}]{extra};",
        [result] * min(texture.channels, 4) + [result] * (4 - texture.channels),
        sources,
        error,
        texture=texture,
    )


def textures() -> Forms:
    for geometry, (extent, flags) in GEOMETRIES.items():
        for mode, normalized, filters in product(range(4) if geometry == "2d" else [1], [False, True], [False, True]):
            texture = Texture(extent, flags=flags, mode=mode, filters=filters, normalized=normalized)
            if normalized or not flags & CUBE:
                yield fetch("tex", geometry, texture, "f32:-1.5:2.5" if normalized else "f32:-2:10")
    for channel, channels in [("u8", 1), ("s8", 2), ("u16", 4), ("s16", 1), ("u32", 2), ("f16", 2), ("f32", 1)]:
        yield fetch("tex", "1d", Texture((8, 0, 0), channel, channels, memory="linear"), "s32:-2:10")
        yield fetch(
            "tex",
            "2d",
            Texture(
                (8, 5, 0), channel, channels, as_float=channel[1:] in ("8", "16") and channel != "f16", memory="pitched"
            ),
            "f32:-2:10",
        )
    yield fetch("tex.level", "2d", Texture((8, 5, 0)), "f32:-2:10", ", 0f00000000")
    yield fetch("tex.grad", "2d", Texture((8, 5, 0)), "f32:-2:10", ", {%a0, %a1}, {%a1, %a0}")
    yield from (fetch(f"tld4.{channel}", "2d", Texture((8, 5, 0), flags=GATHERS), "f32:-2:10") for channel in "rgba")
    for (geometry, (extent, flags)), limit in product(list(GEOMETRIES.items())[:5], ["clamp", "zero"]):
        at, sources = coordinates(geometry, "s32:-2:10")
        column = f"%a{int(geometry[0] == 'a')}"
        body = f"mul.lo.s32 {column}, {column}, 8; suld.b.{geometry}.v2.b32.{limit} {{%d0, %d1}}, [%texture, {at}];"
        yield Form(
            f"suld.b.{geometry}.{limit}",
            body,
            ["b32"] * 2,
            sources,
            texture=Texture(extent, "u32", 2, flags | SURFACE, memory="surface"),
        )
    for kind in ("b8", "b16", "b32", "b64"):
        at = f"mul.lo.s32 %x0, %t, {bits_of(kind) // 8}; sust.b.2d.{kind}.trap [%texture, {{%x0, 1}}], {{%a0}}; membar.gl;"
        surface = Texture((768, 2, 0), f"u{min(bits_of(kind), 32)}", 1 + (kind == "b64"), SURFACE, memory="surface")
        yield Form(
            f"sust.b.2d.{kind}",
            f"{at} suld.b.2d.{kind}.trap {{%d0}}, [%texture, {{%x0, 1}}];",
            [kind],
            [kind],
            texture=surface,
        )


def all_forms() -> list[Form]:
    families = [integers, bits, reals, approximations, comparisons, conversions, transfers, atomics, meetings, control]
    return [form for family in [*families, asynchronous, matrices, textures] for form in family()]
