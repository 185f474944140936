"""The linker, whose output must export what the peer's does.

mold and wild do their work in a child that outlives the command, so the memory shown for them is not the link's.
"""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from row import Places, Result, Row

# Compiled once. Each copy gets its own number for UNIT0000, and the next one's for NEXT0000.
UNIT = """#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
struct UNIT0000_state { FILE *file; struct stat status; pthread_mutex_t lock; int (*step)(int); } UNIT0000_state;
int NEXT0000_run(int);
static int step(int x) { return fprintf(UNIT0000_state.file, "UNIT0000 %d", x); }
int (*UNIT0000_steps[])(int) = {step, NEXT0000_run};
int UNIT0000_run(int x) { return UNIT0000_state.step(x) + UNIT0000_steps[x & 1](x) + NEXT0000_run(x - 1); }
"""
UNIT_COUNT = 1000
# Each linker has its own idea of these.
BOUNDS = {"__bss_start", "__bss_start__", "_bss_end__", "__bss_end__", "__end__", "_edata", "_end"}
BOUNDS |= {"__dso_handle", "__ROFIXUP_LIST__", "__ROFIXUP_END__"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def same_exports(ours: Result, peer: Result) -> bool:
    if ours.status or peer.status:
        return False
    first, second = (set(output_of("nm", "-Dj", "--defined-only", name).split()) - BOUNDS for name in ("ours", "peer"))
    return first == second


def row(title: str, arguments: str, name: str, linker: str | Path, goal: float) -> Row:
    return Row(f"`ld` {title}", f"ld {arguments} -o ours", {name: f"{linker} {arguments} -o peer"}, goal, same_exports)


def units(name: str, compiler: str) -> str:
    """Writes the objects, and returns the response file that lists them."""
    subprocess.run([*compiler.split(), "-O2", "-fPIC", "-xc", "-c", "-", "-o", "unit.o"], input=UNIT.encode(), check=True)
    model, paths = Path("unit.o").read_bytes(), [Path(f"{name}{number}.o") for number in range(UNIT_COUNT)]
    for number, path in enumerate(paths):
        own = model.replace(b"UNIT0000", b"UNIT%04d" % number)
        path.write_bytes(own.replace(b"NEXT0000", b"UNIT%04d" % ((number + 1) % UNIT_COUNT)))
    Path(name).write_text("\n".join(map(str, paths)))
    return f"@{name}"


def library(archive: Path, emulation: str) -> str:
    """The archive's code is not all position-independent, so its references must bind locally."""
    unique = [line.split()[-1] for line in output_of("nm", archive).splitlines() if " u " in line]
    script = Path(f"{emulation}.map")
    script.write_text(f"{{ local: __dso_handle; {''.join(f'{name}; ' for name in unique)}}};")
    options = f"-m {emulation} -shared -Bsymbolic --version-script {script} --build-id --eh-frame-hdr"
    return f"{options} --defsym=__dso_handle=_DYNAMIC --whole-archive {archive}"


def rows(places: Places) -> Iterator[Row]:
    setup = Path(__file__).resolve().parent.parent / "setup/linkers"
    linkers = Path(subprocess.check_output([setup], text=True).strip())
    jobs = {
        "Arm Compute Library": library(places.library("arm64", "libarm_compute-static.a"), "aarch64linux"),
        "libstdc++ with DWARF": library(places.library("amd64", "libstdc++.a"), "elf_x86_64"),
        "a debug build of elfwright": f"@{linkers}/self/arguments",
    }
    for title, arguments in jobs.items():
        beside = partial(row, title, arguments)
        yield beside("lld", "ld.lld", 2)
        yield beside("mold", linkers / "mold/bin/mold", 2)
        yield beside("wild", linkers / "wild/bin/wild", 1)
    objects = units("fdpic", "arm-linux-gnueabihf-gcc -mfdpic -Wa,--fdpic")
    yield row("1,000 FDPIC objects", f"-m armelf_linux_fdpiceabi -shared {objects}", "GNU", linkers / "fdpic-ld", 5)
    yield row("1,000 objects with CTF", f"-shared {units('ctf', 'gcc -gctf')}", "GNU", "ld", 5)
