"""readelf, nm, size, strings, addr2line and c++filt, whose output must be GNU's."""

from collections.abc import Iterator
from pathlib import Path

from row import Places, Row, shell


def rows(places: Places) -> Iterator[Row]:
    library = places.library("amd64", "libLLVM.so*")
    debug = places.library("amd64", "libstdc++.so*")
    archive = places.library("arm64", "libarm_compute-static.a")
    # Small, large, and ten times as large.
    sizes = small, _, tenfold = [places.library("amd64", name) for name in ("crt1.o", "libc.a", "libstdc++.a")]
    # GNU's command, then those of elfutils and LLVM where they have one, and the inputs.
    jobs = [
        ("readelf -aW", "eu-readelf -a", "llvm-readelf -aW", [*sizes, library]),
        ("readelf -sW", "eu-readelf -s", "llvm-readelf -sW", [library]),
        ("readelf -rW", "eu-readelf -r", "llvm-readelf -rW", [library, archive]),
        ("readelf -wi", "eu-readelf -N --debug-dump=info", "", [debug]),
        ("readelf -wL", "", "llvm-dwarfdump --debug-line", [debug]),
        ("readelf -wR", "", "llvm-dwarfdump --debug-rnglists", [debug]),
        ("readelf -wf", "", "", [library]),
        ("nm", "eu-nm -B", "llvm-nm", [*sizes, archive]),
        ("nm -DC", "eu-nm -B -DC", "llvm-nm -DC", [library]),
        ("size -A", "eu-size -A", "llvm-size -A", [*sizes, archive]),
        ("strings", "eu-strings -a", "llvm-strings", sizes),
    ]
    for gnu, elfutils, llvm, files in jobs:
        for file in files:
            peers = {name: f"{line} {file}" for name, line in [("GNU", gnu), ("elfutils", elfutils), ("LLVM", llvm)] if line}
            yield Row(f"`{gnu}` {file.name}", f"{gnu} {file}", peers, None if file == small else 2)

    def reading(title: str, command: str, llvm: str, source: str, goal: float | None) -> Row:
        return Row(title, command, {"GNU": command, "LLVM": llvm}, goal, stdin=Path("input"), prepare=shell(f"{source} > input"))

    separate = places.library("amd64", "*.debug")
    for name, file, goal in [(small.name, small, None), ("libc's debug file", separate, 2), (debug.name, debug, 2)]:
        lookup = f"addr2line -afiCe {file}"
        yield reading(f"`addr2line -afiC` {name}", lookup, f"llvm-{lookup}", f"nm {file} | awk '$2 ~ /[tT]/ {{print $1}}'", goal)
    for count, goal in [(1, None), (10_000, 2), (100_000, 2)]:
        names = f"nm -j {tenfold} {archive} | grep ^_Z | head -{count}"
        yield reading(f"`c++filt` {count:,} names" if count > 1 else "`c++filt` one name", "c++filt", "llvm-cxxfilt", names, goal)
