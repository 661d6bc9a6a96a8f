"""Print every benchmark as Markdown. Run it on a machine that is doing nothing else."""

import argparse
import platform

import torch
import transformers

from benchmarks import in_browser, in_class, in_core, in_live, in_memory
from benchmarks.measure import DEVICE, yardstick

PARTS = {
    "core": in_core.run,
    "browser": in_browser.run,
    "class": in_class.run,
    "live": in_live.run,
    "memory": in_memory.run,
}

parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
parser.add_argument(
    "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all"
)
parser.add_argument("--quick", action="store_true", help="only the rows that have a target")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
print(
    f"{platform.machine()}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} "
    f"threads, on {DEVICE}, torch {torch.__version__}, transformers {transformers.__version__}. "
    f"S = {yardstick():.0f} ms."
)
for part in arguments.parts or PARTS:
    PARTS[part](not arguments.quick)
