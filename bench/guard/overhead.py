#!/usr/bin/env python3
"""Times each workload plain, under cudaguard and under a peer, and prints medians as Markdown.

The peer is compute-sanitizer, and for a training step PyTorch's own stream sanitizer.
A host's speed drifts by more than cudaguard costs. So several processes of each kind stay alive and take short turns.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
SANITIZER = ["compute-sanitizer", "--tool", "memcheck", "--log-file", "/dev/null"]
TORCH_SANITIZER = ["env", "TORCH_CUDA_SANITIZER=1"]
SANITIZER_SHARE = 20  # a peer gets this much less work in each turn
WARM_TURNS = 2

Command = list[str]


class Player:
    """A running workload, which answers a count with the microseconds for one."""

    def __init__(self, command: Command, count: int) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.count = count
        self.times: list[float] = []

    def begin_turn(self) -> None:
        print(self.count, file=self.process.stdin, flush=True)

    def end_turn(self) -> None:
        assert self.process.stdout
        self.times.append(float(self.process.stdout.readline()))

    def take_turn(self) -> None:
        self.begin_turn()
        self.end_turn()

    def finish(self) -> None:
        self.process.communicate()
        if self.process.returncode:
            sys.exit(f"{self.process.args!r} ended with status {self.process.returncode}")


def play(teams: list[list[Player]], turns: int) -> list[float]:
    """Each team's median."""
    players = [team[i] for i in range(max(map(len, teams))) for team in teams if i < len(team)]
    for half in (Player.begin_turn, Player.end_turn):  # all start CUDA at once
        for player in players:
            half(player)
    for _ in range(WARM_TURNS - 1 + turns):
        for player in players:
            player.take_turn()
    for player in players:
        player.finish()
    return [statistics.median(value for player in team for value in player.times[WARM_TURNS:]) for team in teams]


def compare(label: str, command: Command, count: int, guard: Command, args: argparse.Namespace) -> str:
    teams = [[Player(prefix + command, count) for _ in range(args.processes)] for prefix in ([], guard)]
    if not args.no_peer:
        sanitizer = TORCH_SANITIZER if command[0] == sys.executable else SANITIZER
        teams.append([Player(sanitizer + command, max(count // SANITIZER_SHARE, 2))])
    plain, guarded, *peer = play(teams, args.turns)
    return f"| {label} | {plain:.2f} us | {guarded / plain:.3f}x | {f'{peer[0] / plain:.2f}x' if peer else ''} |"


def numbers(command: Command) -> list[float]:
    return [float(word) for word in subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()]


def milliseconds(command: Command) -> float:
    start = time.perf_counter()
    numbers(command)
    return (time.perf_counter() - start) * 1000


def compare_start(loops: str, guard: Command, args: argparse.Namespace) -> str:
    prefixes = [[], guard] if args.no_peer else [[], guard, SANITIZER]
    keeper = Player([loops, "empty"], 1)  # without a user, the driver spends a varying time waking the card
    keeper.take_turn()
    rounds = [[milliseconds([*prefix, loops]) for prefix in prefixes] for _ in range(args.turns)]
    keeper.finish()
    plain, guarded, *peer = map(statistics.median, zip(*rounds, strict=True))
    added = f"{peer[0] - plain:+.0f} ms" if peer else ""
    return f"| start, one launch and exit | {plain:.0f} ms | {guarded - plain:+.0f} ms | {added} |"


def compare_memory(loops: str, guard: Command) -> str:
    early, late = numbers([*guard, loops, "flat", "10000000"])
    plain, guarded = (numbers([*prefix, loops, "allocations", "100000"])[0] for prefix in ([], guard))
    return (
        f"| resident memory from call 1 million to 10 million | | {(late - early) / 1024:+.0f} KiB | |\n"
        f"| resident memory for each live allocation | {plain:.0f} B | {guarded - plain:+.0f} B | |"
    )


def build(folder: str, runtime: str) -> str:
    program = f"{folder}/loops-{runtime}"
    flags = ["-O2", "-g", "-arch=native", f"-cudart={runtime}"]
    subprocess.run(["nvcc", *flags, str(HERE / "loops.cu"), "-o", program], check=True)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cudaguard")
    parser.add_argument(
        "workloads", nargs="*", help="empty, shared, varied, threads, busy, small, large, streams, start, memory"
    )
    parser.add_argument("--processes", type=int, default=3, help="plain ones, and as many guarded")
    parser.add_argument("--turns", type=int, default=11)
    parser.add_argument("--no-peer", action="store_true", help="leave the peers out")
    args = parser.parse_args()
    guard = [args.cudaguard, "--require-cuda", "--fail-on", "error", "-o", "/dev/null", "--"]
    training = [sys.executable, str(HERE / "training_step.py")]
    with tempfile.TemporaryDirectory() as folder:
        loops = build(folder, "static")
        rows: dict[str, Callable[[], str]] = {
            "empty": lambda: compare("empty launch", [loops, "empty"], 16_000, guard, args),
            "shared": lambda: compare(
                "the same, shared cudart", [build(folder, "shared"), "empty"], 16_000, guard, args
            ),
            "varied": lambda: compare("the same, on 16 buffers in turn", [loops, "varied"], 16_000, guard, args),
            "threads": lambda: compare("the same, 16 threads", [loops, "threads"], 16_000, guard, args),
            "busy": lambda: compare("kernel that streams 150 MB", [loops, "busy"], 400, guard, args),
            "small": lambda: compare("small PyTorch training step", [*training, "small"], 60, guard, args),
            "large": lambda: compare("one that keeps the GPU busy", [*training, "large"], 3, guard, args),
            "streams": lambda: compare("the small one on three streams", [*training, "streams"], 40, guard, args),
            "start": lambda: compare_start(loops, guard, args),
            "memory": lambda: compare_memory(loops, guard),
        }
        subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
        print("\n| | plain | cudaguard | peer |\n|---|---|---|---|")
        for name in args.workloads or rows:
            print(rows[name](), flush=True)


if __name__ == "__main__":
    main()
