"""yaml2obj, obj2yaml, llvm-readobj, FileCheck and the test runner, beside LLVM's."""

from collections.abc import Iterator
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


def write_suite() -> None:
    Path("suite").mkdir()
    Path("suite/lit.cfg").write_text(LIT_CONFIG)
    for number in range(300):
        Path(f"suite/{number}.test").write_text(TEST.format(number=number))


def rows(places: Places) -> Iterator[Row]:
    Path("checks").write_text(CHECKS)
    for file in [places.library("amd64", "crt1.o"), places.library("amd64", "libLLVM.so*")]:

        def row(tool: str, command: str, prepare: str = "true") -> Row:
            return Row(f"`{tool}` {file.name}", command, {"LLVM": command}, 2, prepare=shell(prepare))

        yield row("obj2yaml", f"obj2yaml {file}")
        yield row("yaml2obj", "yaml2obj --max-size=0 input.yaml", f"obj2yaml {file} > input.yaml")
        yield row("llvm-readobj --all", f"llvm-readobj --all {file}")
        yield row("FileCheck", "FileCheck checks --input-file dump", f"llvm-readobj --all --dyn-syms {file} > dump")
    yield Row("`test` 300 tests", "test suite", {"lit": "lit suite"}, 5, same_status, prepare=write_suite)
