"""readelf, nm, size, strings, addr2line and c++filt, whose output must be GNU's."""

from collections.abc import Iterator
from pathlib import Path

from row import Places, Row, shell


def rows(places: Places) -> Iterator[Row]:
    large = places.library("amd64", "libLLVM.so*")
    debug = places.library("amd64", "libstdc++.so*")
    archive = places.library("arm64", "libarm_compute-static.a")
    small = places.library("amd64", "crt1.o")
    # GNU's command, then those of elfutils and LLVM where they have one, and the inputs.
    jobs = [
        ("readelf -aW", "eu-readelf -a", "llvm-readelf -aW", [large, debug, small]),
        ("readelf -sW", "eu-readelf -s", "llvm-readelf -sW", [large, archive]),
        ("readelf -rW", "eu-readelf -r", "llvm-readelf -rW", [large, archive]),
        ("readelf -wi", "eu-readelf -N --debug-dump=info", "", [debug]),
        ("readelf -wL", "", "llvm-dwarfdump --debug-line", [debug]),
        ("readelf -wR", "", "llvm-dwarfdump --debug-rnglists", [debug]),
        ("readelf -wf", "", "", [large]),
        ("nm", "eu-nm -B", "llvm-nm", [archive, small]),
        ("nm -DC", "eu-nm -B -DC", "llvm-nm -DC", [large]),
        ("size -A", "eu-size -A", "llvm-size -A", [archive]),
        ("strings", "eu-strings -a", "llvm-strings", [large]),
    ]
    for gnu, elfutils, llvm, files in jobs:
        for file in files:
            peers = {name: f"{line} {file}" for name, line in [("GNU", gnu), ("elfutils", elfutils), ("LLVM", llvm)] if line}
            yield Row(f"`{gnu}` {file.name}", f"{gnu} {file}", peers, None if file == small else 2)
    lookup = f"addr2line -afiCe {debug}"
    addresses = shell(f"nm {debug} | awk '$2 ~ /[tT]/ {{print $1}}' > addresses")
    yield Row(f"`addr2line -afiC` {debug.name}", lookup, {"GNU": lookup, "LLVM": f"llvm-{lookup}"}, 2, stdin=Path("addresses"), prepare=addresses)
    names = shell(f"nm -Dj {large} > names")
    yield Row(f"`c++filt` names of {large.name}", "c++filt", {"GNU": "c++filt", "LLVM": "llvm-cxxfilt"}, 2, stdin=Path("names"), prepare=names)
