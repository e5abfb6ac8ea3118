"""As much of CuPy as the guard sees: a pool with hooks, and kernels that get arrays as structs."""

import ctypes
from ctypes import c_int64, c_size_t, c_void_p

from .cuda import compiler, memory_hook

card = ctypes.CDLL(f"{__path__[0]}/card.so")
card.allocate.restype = card.make_stream.restype = card.load.restype = c_size_t
synchronise, BLOCK = card.synchronise, 1024
arena = card.allocate(c_size_t(64 * BLOCK), False)
free_blocks = [arena + BLOCK * index for index in range(64)]


def Stream():
    return c_void_p(card.make_stream())


def pinned(size):
    return (ctypes.c_ubyte * size).from_address(card.allocate(c_size_t(size), True))


class View:
    def __init__(self, address, count, stride):
        self.address, self.struct = address, (c_int64 * 4)(address, count, count, stride)

    def view(self, offset, count, stride=4):
        return View(self.address + offset, count, stride)


class Array(View):
    def __init__(self, count):
        super().__init__(free_blocks.pop(), count, 4)
        for hook in memory_hook.get_memory_hooks().values():
            hook.malloc_postprocess(size=4 * count, mem_size=BLOCK, mem_ptr=self.address, pmem_id=0)

    def __del__(self):
        for hook in memory_hook.get_memory_hooks().values():
            hook.free_preprocess(mem_ptr=self.address, pmem_id=0)
        free_blocks.append(self.address)


def kernel(name, *qualifiers):
    arrays = "".join(f"{word}CArray<float, 1, 0, 1> _raw_{'ab'[at]}, " for at, word in enumerate(qualifiers))
    compiler._compile_module_with_cache(f'extern "C" __global__ void {name}({arrays}CIndexer<1, 1> _ind) {{ }}')
    structs = "".join(f".param .align 8 .b8 p{at}[32], " for at in range(len(qualifiers)))
    entry = f".visible .entry {name}({structs}.param .align 8 .b8 indexer[24]) {{ ret; }}"
    return c_void_p(card.load(f".version 7.0\n.target sm_75\n.address_size 64\n{entry}".encode(), name.encode()))


filler, copier = kernel("fill", ""), kernel("copy", "const ", "")


def run(function, stream, *arrays):
    structs = [array.struct for array in arrays] + [(c_int64 * 3)()]
    card.launch(function, stream, (c_void_p * len(structs))(*map(ctypes.addressof, structs)))


def fill(target, stream):
    run(filler, stream, target)


def copy(source, target, stream):
    run(copier, stream, source, target)


def transfer(target, source, size, stream):
    ends = [c_void_p(end.address) if isinstance(end, View) else end for end in (target, source)]
    card.transfer(*ends, c_size_t(size), stream)
