#!/usr/bin/env python3
"""Times elfwright beside its peers in one run, checks that their results agree, and prints a Markdown table.

Needs Debian on x86-64, as root. The first run downloads the peers and the inputs.
"""

import argparse
import importlib
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

from row import STOPPED, Places, Result, Row, prepared

HERE = Path(__file__).resolve().parent
# A command is repeated until it has taken this long, or has run this often.
SECONDS_PER_COMMAND = 1.0
RUN_LIMIT = 200


def run(command: list[str], row: Row, output: str) -> tuple[float, int]:
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, str(row.stdin or os.devnull), os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=actions), 0)
    return time.perf_counter() - start, os.waitstatus_to_exitcode(status)


def measure(line: str, row: Row, name: str, keeps_output: bool) -> Result:
    """The first run gives the output and the peak memory. It counts as a timing only if it is slow."""
    command, output, report = shlex.split(line), Path(f"{name}.out"), Path("memory")
    first, status = run(["time", "-f%M", "-o", str(report), *command], row, str(output) if keeps_output else os.devnull)
    times = [first] if first > 4 * SECONDS_PER_COMMAND or status == STOPPED else []
    while status != STOPPED and sum(times) < SECONDS_PER_COMMAND and len(times) < RUN_LIMIT:
        times.append(run(command, row, os.devnull)[0])
    return Result(statistics.median(times), int(report.read_text().split()[-1]) / 1024, status, output)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.{0 if seconds >= 0.01 else 1}f} ms"


def report(row: Row, binary: Path) -> bool:
    ours = measure(f"{shlex.quote(str(binary))} {row.command}", row, "ours", True)
    limit = "" if row.patience is None else f"timeout {row.patience * ours.seconds:.3f} "
    peers = {name: measure(limit + line, row, f"peer{index}", index == 0) for index, (name, line) in enumerate(row.peers.items())}
    agrees = row.agrees(ours, next(iter(peers.values())))
    name, fastest = min(peers.items(), key=lambda peer: peer[1].seconds)
    peer_cell, ratio = f"{duration(fastest.seconds)}, {fastest.megabytes:.0f} MB", f"{fastest.seconds / ours.seconds:.1f}x"
    if fastest.status == STOPPED:
        peer_cell, ratio = f"stopped after {duration(row.patience * ours.seconds)}", f"over {row.patience:g}x"
    cells = [
        row.title,
        f"{duration(ours.seconds)}, {ours.megabytes:.0f} MB",
        f"{name}: {peer_cell}",
        ratio,
        "" if row.goal is None else f"{row.goal:g}x",
        "yes" if agrees else "NO",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return agrees


def main() -> int:
    families = sorted(path.stem for path in (HERE / "rows").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="family", help=f"any of {', '.join(families)} (default: all)")
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/elfwright")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows whose titles match")
    args = parser.parse_args()
    binary, places = args.binary.resolve(strict=True), Places(prepared("peers"), prepared("corpus"))
    tools = [str(places.peers / name / "bin") for name in ("gnu", "llvm", "diffoscope")]
    os.environ.update(PATH=os.pathsep.join([*tools, os.environ["PATH"]]), LC_ALL="C.UTF-8", TZ="UTC")
    print("| job | elfwright | fastest peer | ratio | goal | results agree |\n|---|---|---|---|---|---|")
    disagreements = 0
    for family in args.families or families:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for row in importlib.import_module(f"rows.{family}").rows(places):
                if re.search(args.only, row.title):
                    row.prepare()
                    disagreements += not report(row, binary)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
