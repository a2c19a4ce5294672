"""How close the DTW kernel comes to what an AVX-512 processor can do.

A vector of cells takes two minima, a subtraction and a multiply-add. The limit is the rate of those four
instructions in a loop that touches no memory and in which none waits for another.

    python -m benchmarks.dtw_limit [--assembly]
"""

import argparse
import re
from collections.abc import Callable
from functools import partial
from time import process_time
from timeit import timeit
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.extending import intrinsic

from ecgsig import dtw
from ecgsig.bench import Case
from ecgsig.dtw._matrix import fill_tile

ROUNDS = 100
LOOPS = 250_000  # About as long as one matrix at radius 12.
CHAINS = 12  # More accumulators than a multiply-add's latency can keep waiting.
REGISTER_BYTES = 64


def bare_loop(dtype: type[np.floating[Any]]) -> Callable[[], None]:
    """A function that runs a cell's instructions ``LOOPS * CHAINS`` times."""
    integer, real = ("d", "s") if dtype is np.float32 else ("q", "d")
    cell = (
        f"vpmins{integer} %zmm15, %zmm15, %zmm12; vpmins{integer} %zmm15, %zmm15, %zmm13;"
        f"vsubp{real} %zmm15, %zmm15, %zmm14; vfmadd231p{real} %zmm15, %zmm15, %zmm{{}};"
    )
    body = "".join(map(cell.format, range(CHAINS)))
    code = f"vzeroall; mov $${LOOPS}, %eax; 1: {body} dec %eax; jnz 1b; vzeroall"
    clobbered = ",".join(f"~{{{name}}}" for name in ["eax", "flags", *(f"xmm{k}" for k in range(16))])

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), code, clobbered, [], side_effect=True)

    loop = intrinsic(lambda context: (numba.void(), emit))
    return numba.njit(lambda: loop())


def inner_loop() -> str:
    """The float32 kernel's loop with the most arithmetic, as compiled for this processor."""
    dtw.distance_matrix(np.zeros((2, 2), np.float32))
    uncached = numba.njit(fill_tile.signatures[0], error_model="numpy")(fill_tile.py_func)
    assembly = uncached.inspect_asm(uncached.signatures[0])
    loops = re.finditer(r"^(\.LBB\w+):\n(?:\t.*\n)*?\tj\w+\t\1\n", assembly, re.MULTILINE)
    return max((loop[0] for loop in loops), key=lambda text: text.count("vfmadd"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the DTW kernel with the processor's limit.")
    parser.add_argument("--assembly", action="store_true", help="also print the kernel's inner loop")
    arguments = parser.parse_args()
    if not binding.get_host_cpu_features().get("avx512f"):
        raise SystemExit("this measurement needs a processor with AVX-512")
    binding.initialize_native_asmparser()
    if arguments.assembly:
        print(inner_loop())
    print(f"{binding.get_host_cpu_name()}, one thread, fastest of {ROUNDS} rounds, G cells per CPU second")
    for dtype in (np.float32, np.float64):
        calls = [(bare_loop(dtype), LOOPS * CHAINS * REGISTER_BYTES // np.dtype(dtype).itemsize)]
        for radius in (12, None):
            case = Case("matrix", 2000, 32, 128, radius, 1)
            x, y = (series.astype(dtype) for series in case.inputs())
            calls.append(
                (partial(dtw.distance_matrix, x, y, radius=radius), len(x) * len(y) * case.pair_cells)
            )
        rates = [
            [cells / timeit(call, timer=process_time, number=1) / 1e9 for call, cells in calls]
            for _ in range(ROUNDS)
        ]
        limit, banded, full = np.max(rates, axis=0)
        print(
            f"{dtype.__name__}: limit {limit:.1f}, radius 12 {banded:.1f} ({banded / limit:.0%}), "
            f"no band {full:.1f} ({full / limit:.0%})"
        )


if __name__ == "__main__":
    main()
