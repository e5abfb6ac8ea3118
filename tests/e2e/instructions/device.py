"""Runs a form's kernel through CUDA, real or simulated, with no compiler."""

import ctypes
import random
import struct
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_size_t, c_void_p

from forms import Form, Texture
from operands import THREADS, bits_of, encode, operands

BLOCK, MOST_ROWS, OWN_BYTES, KERNELS_IN_A_MODULE = 256, 24, 64, 100
HEADER = """.version 8.4
.target sm_90
.address_size 64
.const .align 4 .s16 table[8] = {1, -2, 300, -400, 5, 32767, 7, -32768};
.func (.param .b32 sum) triangle(.param .b32 count) {
    .reg .b32 %n, %r; .reg .pred %zero;
    ld.param.b32 %n, [count]; mov.b32 %r, 0; setp.eq.u32 %zero, %n, 0; @%zero bra DONE;
    { .param .b32 n; .param .b32 r; sub.u32 %r, %n, 1; st.param.b32 [n], %r; call (r), triangle, (n); ld.param.b32 %r, [r]; }
DONE: add.u32 %r, %r, %n; st.param.b32 [sum], %r; ret;
}
"""
START = f"""(.param .u64 in, .param .u64 out, .param .u64 own, .param .u64 texture) {{
    .shared .align 16 .b8 shared_bytes[{BLOCK * OWN_BYTES}]; .local .align 16 .b8 local_bytes[{OWN_BYTES}];
    .reg .b32 %t, %x<32>; .reg .f32 %f<32>; .reg .b64 %in, %out, %g, %s, %l, %texture, %y<8>; .reg .pred %q<2>;
    ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; ld.param.u64 %g, [own]; ld.param.u64 %texture, [texture];
    mov.u32 %x0, %tid.x; mov.u32 %x1, %ctaid.x; mad.lo.u32 %t, %x1, {BLOCK}, %x0; mad.wide.u32 %g, %t, {OWN_BYTES}, %g;
    mov.u64 %s, shared_bytes; mad.wide.u32 %s, %x0, {OWN_BYTES}, %s; mov.u64 %l, local_bytes;
    mad.wide.u32 %y0, %t, 8, %in; mad.wide.u32 %out, %t, 8, %out;
"""
# Some lanes of the last warps sit the instruction out, and must keep their registers.
SKIP = f"rem.u32 %x0, %t, 3; setp.eq.u32 %q0, %x0, 0; setp.ge.and.u32 %q0, %t, {THREADS - 64}, %q0; @%q0 bra SKIP;"


def register_type(source: str) -> str:
    kind = source.split(":")[0]
    if kind in ("pred", "f32", "f64"):
        return kind
    return "b32" if source.endswith(":whole") else f"b{max(bits_of(kind), 16)}"


def kernel(name: str, form: Form) -> str:
    loads, stores = "", ""
    for i, kind in enumerate(map(register_type, form.sources)):
        at = f"[%y0+{8 * THREADS * i}]"
        load = (
            f"ld.global.u32 %x0, {at}; setp.ne.u32 %a{i}, %x0, 0;"
            if kind == "pred"
            else f"ld.global.{kind} %a{i}, {at};"
        )
        loads += f".reg .{kind} %a{i}; {load}\n"
    for i, kind in enumerate(map(register_type, form.results)):
        at = f"[%out+{8 * THREADS * i}]"
        loads += f".reg .{kind} %d{i}; mov.{kind if kind == 'pred' else 'b' + kind[1:]} %d{i}, 1;\n"
        stores += f"@%d{i} st.global.u32 {at}, 1;" if kind == "pred" else f"st.global.{kind} {at}, %d{i};"
    return f".entry {name}{START}{loads}{'' if form.needs_all_lanes else SKIP}\n{form.body}\nSKIP: {stores} ret;\n}}\n"


def module_text(forms: list[Form]) -> str:
    return HEADER + "".join(kernel(f"k{i}", form) for i, form in enumerate(forms))


class Extent(ctypes.Structure):
    _fields_ = [("width", c_size_t), ("height", c_size_t), ("depth", c_size_t)]


class Device:
    def __init__(self, runtime: str) -> None:
        self.runtime = ctypes.CDLL(runtime)
        self.buffers = [
            self.create("cudaMalloc", c_size_t(THREADS * size))
            for size in (8 * MOST_ROWS, 8 * MOST_ROWS, OWN_BYTES + 8)
        ]
        self.own = c_void_p(-(-(self.buffers[2].value or 0) // 2048) * 2048)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.runtime, name)(*arguments):
            raise RuntimeError(f"{name} failed with status {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        return handle

    def resource(self, texture: Texture) -> bytes:
        """A cudaResourceDesc of seeded texels. Reals lie between 0 and 1."""
        bits, chance = bits_of(texture.channel), random.Random(1)
        width, height, depth = (max(side, 1) for side in texture.extent)
        pitch, is_real = max(width * texture.channels * bits // 8, 512), texture.channel[0] == "f"
        values = [
            encode(texture.channel, 0.01 + 0.99 * chance.random()) if is_real else chance.getrandbits(bits)
            for _ in range(pitch * height * depth * 8 // bits)
        ]
        texels = b"".join(value.to_bytes(bits // 8, "little") for value in values)
        channels = struct.pack(
            "5i", *[bits * (i < texture.channels) for i in range(4)], "suf".index(texture.channel[0])
        )
        if texture.memory in ("array", "surface"):
            array = self.create("cudaMalloc3DArray", channels, Extent(*texture.extent), texture.flags)
            source = ctypes.create_string_buffer(texels)
            self.call(
                "cudaMemcpy3D",
                struct.pack(
                    "32x4QQ56x3QQ", ctypes.addressof(source), pitch, width, height, array.value, width, height, depth, 1
                ),
            )
            return struct.pack("QQ48x", 0, array.value)
        memory = self.create("cudaMalloc", c_size_t(len(texels)))
        self.call("cudaMemcpy", memory, texels, c_size_t(len(texels)), 1)
        if texture.memory == "linear":
            return struct.pack("QQ20sQ24x", 2, memory.value, channels, width * texture.channels * bits // 8)
        return struct.pack("QQ20s3Q8x", 3, memory.value, channels, width, height, pitch)

    def make_object(self, texture: Texture | None) -> c_void_p:
        if not texture:
            return c_void_p()
        resource = self.resource(texture).ljust(256, b"\0")
        if texture.memory == "surface":
            return self.create("cudaCreateSurfaceObject", resource)
        sampling = struct.pack(
            "6i4fi", *[texture.mode] * 3, texture.filters, texture.as_float, 0, 0.25, 0.5, 0.75, 1, texture.normalized
        )
        return self.create("cudaCreateTextureObject", resource, sampling.ljust(256, b"\0"), None)

    def load(self, forms: list[Form]) -> list[c_void_p]:
        library = self.create("cudaLibraryLoadData", module_text(forms).encode(), None, None, 0, None, None, 0)
        kernels = [self.create("cudaLibraryGetKernel", library, f"k{i}".encode()) for i in range(len(forms))]
        self.call("cudaFuncGetAttributes", ctypes.create_string_buffer(1024), kernels[0])  # which compiles it now
        return kernels

    def run(self, function: c_void_p, form: Form) -> bytes:
        """Eight bytes for each result and thread."""
        sources = b"".join(operands(source, i) for i, source in enumerate(form.sources))
        results = ctypes.create_string_buffer(8 * THREADS * len(form.results))
        arguments = [*self.buffers[:2], self.own, self.make_object(form.texture)]
        self.call("cudaMemcpy", arguments[0], sources, c_size_t(len(sources)), 1)
        self.call("cudaMemset", arguments[1], 0, c_size_t(len(results)))
        pointers = (c_void_p * 4)(*map(ctypes.addressof, arguments))
        self.call(
            "cudaLaunchKernel",
            function,
            c_size_t(1 << 32 | THREADS // BLOCK),
            1,
            c_size_t(1 << 32 | BLOCK),
            1,
            pointers,
            c_size_t(0),
            None,
        )
        self.call("cudaMemcpy", results, arguments[1], c_size_t(len(results)), 2)
        return results.raw

    def load_all(self, forms: list[Form]) -> list[c_void_p]:
        with ThreadPoolExecutor() as pool:
            modules = pool.map(
                self.load, [forms[i : i + KERNELS_IN_A_MODULE] for i in range(0, len(forms), KERNELS_IN_A_MODULE)]
            )
            return [function for module in modules for function in module]
