#!/usr/bin/env python3
"""Tries `diff` as a gate on real libraries that were linked in two orders.

Each pair must pass as it is. With one planted change it must fail, and the report must name the place.
Needs Debian on x86-64, as root. The first run downloads and links the libraries.
"""

import argparse
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from row import prepared
from run import HERE
from trials.plants import PLANTS, Plant
from trials.program import Program

ALLOWED = ("link-order", "semantic-order", "weak-copy")
# How far from a plant a nameless place may begin.
NEAR = 4096
DRAW_LIMIT = 40
# Few pairs have a place for these, and reading the others to find that out is slow.
PAIRS_FOR = {"DWARF attribute": r"^(stdc\+\+fs|asan)\..*symbols", "weak copy": r"^(boost|c\+\+|stdc|yaml-cpp|gtest|re2|protobuf|leveldb|cppunit|zmq)"}


def verdict(binary: Path, pair: Path, second: Path) -> tuple[int, list[dict]]:
    """The exit status, and the causes that are not allowed. The changed side comes first, so places are its own."""
    options = ["--json=-", f"--allow={','.join(ALLOWED)}", "--inputs", pair / "inputs.a", "--max-diff-block-lines=1"]
    done = subprocess.run([binary, "diff", *options, second, pair / "a"], capture_output=True, timeout=120)
    causes = json.loads(done.stdout)["explanation"]["causes"] if done.stdout else []
    return done.returncode, [cause for cause in causes if cause["kind"] not in ALLOWED]


def names_place(program: Program, plant: Plant, names: set[str]) -> bool:
    if plant.address is None:
        return not plant.names or not names.isdisjoint(plant.names)
    beside = [symbol for step in (0, 7, -16, 16) for symbol in program.symbols_at(plant.address + step)]
    if not names.isdisjoint([*plant.names, *(symbol.name for symbol in beside)]):
        return True
    start = min([plant.address - NEAR, *(symbol.address for symbol in beside)])
    places = [re.fullmatch(r"(.+)\+0x(\w+)", name) for name in names]
    addresses = [program.sections[it[1]].address + int(it[2], 16) for it in places if it and it[1] in program.sections]
    addresses += [symbol.address for symbol in program.symbols if symbol.name in names]
    addresses += [program.labels[name] for name in names if name in program.labels]
    return any(start <= address <= plant.address + 16 for address in addresses)


@functools.lru_cache(maxsize=256)
def program_of(pair: Path) -> Program:
    return Program(pair / "b", pair.with_suffix(".symbols") / "b", pair.name.split(".")[-3])


def trial(binary: Path, pair: Path, kind: str, random: Random) -> str | None:
    """None if the library has no place for such a plant."""
    if not re.search(PAIRS_FOR.get(kind, ""), pair.name) or len((program := program_of(pair)).functions) < 2:
        return None
    plant = next(filter(None, (PLANTS[kind](program, random) for _ in range(DRAW_LIMIT))), None)
    if plant is None:
        return None
    planted = Path("planted")
    planted.write_bytes(program.data[: plant.offset] + plant.replacement + program.data[plant.offset + len(plant.replacement) :])
    status, causes = verdict(binary, pair, planted)
    names = {place.get("name") or "" for cause in causes for place in cause["places"]}
    outcome = "missed" if status != 1 else "named" if names_place(program, plant, names) else "misplaced"
    if outcome != "named":
        where = "" if plant.address is None else f" (address {plant.address:#x})"
        print(f"{outcome}: {pair.name}, {kind}, {plant.replacement.hex()} at {plant.offset:#x}{where}: {sorted(names)[:4]}", flush=True)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/elfwright")
    parser.add_argument("--only", default="", metavar="REGEX", help="the pairs whose names match, such as armhf.lld")
    parser.add_argument("--plants", default="", metavar="REGEX", help=f"among {', '.join(PLANTS)}")
    parser.add_argument("--trials", type=int, default=1000, help="spread over the pairs (default: 1000)")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--pairs", type=Path, metavar="FOLDER", help="other pairs, laid out as setup/libraries does")
    args = parser.parse_args()
    binary, folder = args.binary.resolve(strict=True), (args.pairs or prepared("libraries")).resolve()
    os.environ.update(PATH=f"{prepared('peers')}/gnu/bin{os.pathsep}{os.environ['PATH']}", LC_ALL="C")
    pairs = [pair for pair in sorted(folder.glob("[!.]*")) if re.search(args.only, pair.name)]
    passing = []
    for pair in pairs:
        status, causes = verdict(binary, pair, pair / "b")
        if status == 0:
            passing.append(pair)
        else:
            print(f"false alarm: {pair.name}: {'; '.join(cause['summary'] for cause in causes)}", flush=True)
    print(f"{len(passing)} of {len(pairs)} pairs pass without a plant")
    kinds, random = [kind for kind in PLANTS if re.search(args.plants, kind)], Random(args.seed)
    outcomes: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for number in range(args.trials):
            kind = kinds[number % len(kinds)]
            for pair in random.sample(passing, len(passing)):
                if outcome := trial(binary, pair, kind, random):
                    outcomes[kind, outcome] += 1
                    break
    columns = ("named", "misplaced", "missed")
    print(f"| plant | {' | '.join(columns)} |\n|---|---|---|---|")
    for kind in kinds:
        print(f"| {kind} | {' | '.join(str(outcomes[kind, column]) for column in columns)} |")
    return int(len(passing) < len(pairs) or any(outcome != "named" for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
