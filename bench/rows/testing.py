"""yaml2obj, obj2yaml, llvm-readobj, FileCheck and the test runner, beside LLVM's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from row import Places, Row, same_status, shell

CHECKS = "CHECK: Format: elf64-{{.*}}\nCHECK: Symbols [\nCHECK-NOT: corrupt\nCHECK: Name: {{[a-z_]+}}\nCHECK-NOT: no such line\n"
TEST = """# RUN: yaml2obj %s -o %t
# RUN: llvm-readobj --symbols %t | FileCheck %s
# CHECK: Name: symbol{number}
--- !ELF
FileHeader: {{ Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }}
Symbols:
  - Name: symbol{number}
"""
LIT_CONFIG = """import lit.formats, os
config.name, config.suffixes, config.test_format = "bench", [".test"], lit.formats.ShTest()
config.environment["PATH"] = os.environ["PATH"]
"""


def write_suite(count: int) -> None:
    Path(f"suite{count}").mkdir()
    Path(f"suite{count}/lit.cfg").write_text(LIT_CONFIG)
    for number in range(count):
        Path(f"suite{count}/{number}.test").write_text(TEST.format(number=number))


def rows(places: Places) -> Iterator[Row]:
    Path("checks").write_text(CHECKS)
    for file in [places.library("amd64", name) for name in ("crt1.o", "libstdc++.so*", "libLLVM.so*")]:

        def row(tool: str, command: str, prepare: str = "true") -> Row:
            return Row(f"`{tool}` {file.name}", command, {"LLVM": command}, 2, prepare=shell(prepare))

        yield row("obj2yaml", f"obj2yaml {file}")
        yield row("yaml2obj", "yaml2obj --max-size=0 input.yaml", f"obj2yaml {file} > input.yaml")
        yield row("llvm-readobj --all", f"llvm-readobj --all {file}")
        yield row("FileCheck", "FileCheck checks --input-file dump", f"llvm-readobj --all --dyn-syms {file} > dump")
    for count in (3, 30, 300):
        yield Row(f"`test` {count} tests", f"test suite{count}", {"lit": f"lit suite{count}"}, 5, same_status, prepare=partial(write_suite, count))
