"""A PyTorch extension whose index assert is always on, and whose exception shows the values.

It fails on purpose. Under torchrun only the last rank does.
"""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.utils import cpp_extension

import warplog


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Adds what the kernels recorded to a CUDA error."""
    try:
        yield
    except RuntimeError as error:
        if report := warplog.report():
            raise RuntimeError(report) from error
        raise


def build() -> None:
    here = Path(__file__).parent
    cpp_extension.load(
        name="warplog_example",
        sources=[str(here / "gather_op.cpp"), str(here / "gather_kernel.cu")],
        extra_include_paths=[warplog.include_dir()],
        extra_ldflags=warplog.ldflags(),
        is_python_module=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", action="store_true", help="capture the kernel in a CUDA graph, and replay it")
    parser.add_argument("--build-only", action="store_true", help="compile the extension and stop")
    options = parser.parse_args()
    build()
    if options.build_only:
        return

    rank, ranks = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    values = torch.arange(1000.0).cuda()
    index = torch.arange(999, -1, -1).cuda()
    out = torch.ops.example.gather(values, index)

    graph = torch.cuda.CUDAGraph()
    if options.graph:
        with torch.cuda.graph(graph):
            out = torch.ops.example.gather(values, index)
        graph.replay()
    print(f"rank {rank}: out[0] = {out[0].item()}", flush=True)

    if rank == ranks - 1:
        index[777] = 1234
    with explained():
        if options.graph:
            graph.replay()
        else:
            torch.ops.example.gather(values, index)
        torch.cuda.synchronize()


if __name__ == "__main__":
    main()
