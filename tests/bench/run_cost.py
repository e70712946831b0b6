"""What `warplog run` costs. Usage: python3 tests/bench/run_cost.py BUILD/bin

Each workload is started twice, plain and under `warplog run`, and the two take turns on the device.
Figures are medians over the turns, with the quartiles of the difference.
"""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TURNS = 21


class Worker:
    def __init__(self, command: list[str], folder: str) -> None:
        environment = {**os.environ, "WARPLOG_FILE": f"{folder}/%p.wlog"}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def ask(self, question: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(question, file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline().strip()
        if not answer:
            sys.exit(f"{self.process.args!r} gave no answer to {question!r}")
        return answer

    def close(self) -> None:
        self.process.communicate()


def compare(plain: Worker, recorded: Worker, question: str) -> str:
    turns = [(float(plain.ask(question)), float(recorded.ask(question))) for _ in range(TURNS + 1)][1:]
    before, after = (statistics.median(side) for side in zip(*turns))
    low, added, high = statistics.quantiles(second - first for first, second in turns)
    return f"{before:.2f} | {after:.2f} | {added:+.2f} ({low:+.2f} to {high:+.2f}), {added / before:+.1%}"


def measure_launches(plain: Worker, recorded: Worker) -> bool:
    for worker in plain, recorded:  # processors differ, so both launch from the same one
        os.sched_setaffinity(int(worker.ask("pid")), {max(os.sched_getaffinity(0))})
    print(f"| A launch of an empty kernel | {compare(plain, recorded, 'empty')} | |")
    print(f"| A launch, with the device busy | {compare(plain, recorded, 'busy')} | |")
    return True


def measure_steps(plain: Worker, recorded: Worker) -> bool:
    cases = ["large-eager", "large-graph", "small-eager", "small-graph"]
    times = {case: compare(plain, recorded, f"time {case}") for case in cases}
    same = {case: plain.ask(f"weights {case}") == recorded.ask(f"weights {case}") for case in cases}
    for case in cases:
        result = "same weights" if same[case] else "WEIGHTS DIFFER"
        print(f"| PyTorch step, {case}: {plain.ask(f'kernels {case}')} | {times[case]} | {result} |")
    return all(same.values())


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    programs = Path(sys.argv[1]).resolve()
    workloads = [([str(programs / "bench_run_launch")], measure_launches)]
    if importlib.util.find_spec("torch"):
        workloads.append(([sys.executable, str(Path(__file__).with_name("run_torch.py"))], measure_steps))
    else:
        print("skipped: the training steps: PyTorch is not installed")

    print("| What | Plain, µs | Under `run`, µs | Added, µs | Result |\n|---|---|---|---|---|")
    passed = True
    for command, measure in workloads:
        with tempfile.TemporaryDirectory() as folder:
            plain, recorded = Worker(command, folder), Worker([str(programs / "warplog"), "run", *command], folder)
            passed &= measure(plain, recorded)
            plain.close()
            recorded.close()
            if not any(Path(folder).iterdir()):
                sys.exit("the launches were not recorded")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
