"""What the peers say about a linked library: its sections, symbols and instructions."""

import bisect
import functools
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    offset: int
    size: int
    entry_size: int
    flags: str


@dataclass(frozen=True)
class Symbol:
    address: int
    size: int
    kind: str
    name: str


@dataclass(frozen=True)
class Instruction:
    address: int
    size: int
    mnemonic: str
    operands: str


def printed(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


class Program:
    """`path` is the file to change. `described` is the same link with its symbols."""

    def __init__(self, path: Path, described: Path, machine: str) -> None:
        self.path, self.described, self.machine = path, described, machine
        self.data = path.read_bytes()
        self.word_size = 4 * self.data[4]
        rows = re.findall(
            r"\] (\S+) +(\S+) +(\w{8,}) (\w+) (\w+) (\w\w) +([A-Za-z]*) ", printed("readelf", "-SW", path)
        )
        self.sections = {
            name: Section(name, *(int(number, 16) for number in numbers), flags)
            for name, kind, *numbers, flags in rows
            if kind != "NOBITS" and int(numbers[2], 16)
        }
        names = printed("nm", "-Sn", "--defined-only", described)
        listed = re.findall(r"(?m)^(\w+) (\w+) (\w) (\S+)$", names)
        self.labels = {name: int(at, 16) for at, name in re.findall(r"(?m)^(\w+) \w (\S+)$", names)}
        self.symbols = [Symbol(int(at, 16), int(size, 16), kind, name) for at, size, kind, name in listed]
        text = self.sections.get(".text")
        self.functions = [it for it in self.symbols if text and 0 <= it.address - text.address < text.size]

    def header_table(self, which: int) -> tuple[int, int, int]:
        """The offset, entry size and count of the program headers (0) or the section headers (1)."""
        offsets = struct.unpack_from("<QQ" if self.word_size == 8 else "<II", self.data, 24 + self.word_size)
        return offsets[which], *struct.unpack_from("<HH", self.data, 30 + 3 * self.word_size + 4 * which)

    def section_at(self, address: int) -> Section | None:
        return next((it for it in self.sections.values() if "A" in it.flags and 0 <= address - it.address < it.size), None)

    def offset_of(self, address: int) -> int:
        section = self.section_at(address)
        assert section is not None
        return address - section.address + section.offset

    def symbols_at(self, address: int) -> list[Symbol]:
        end = bisect.bisect_right(self.symbols, address, key=lambda symbol: symbol.address)
        return [it for it in self.symbols[max(0, end - 16) : end] if address < it.address + it.size]

    @functools.cached_property
    def attributes(self) -> list[list[int]]:
        """For each of some DWARF attributes, the offsets of its values."""
        found: dict[str, list[int]] = {}
        names = "decl_line|byte_size|type|low_pc|high_pc|name|ranges|stmt_list|encoding"
        for at, name in re.findall(rf"<(\w+)> +DW_AT_({names}) *: (?!\(implicit)", printed("readelf", "-wi", "-W", self.path)):
            found.setdefault(name, []).append(int(at, 16))
        return list(found.values())

    @functools.cached_property
    def other_copies(self) -> list[Symbol]:
        """The C++ functions that have another size in the other link."""
        listed = re.findall(r"(?m)^\w+ (\w+) \w (\S+)$", printed("nm", "-S", self.described.with_name("a")))
        others = {(int(size, 16), name) for size, name in listed}
        return [it for it in self.functions if it.name.startswith("_Z") and (it.size, it.name) not in others]

    def instructions(self, function: Symbol) -> list[Instruction]:
        bounds = f"--start-address={function.address}", f"--stop-address={function.address + function.size}"
        listing = printed("objdump", "-dw", "--insn-width=16", *bounds, self.described)
        lines = re.findall(r"(?m)^ *(\w+):\t([0-9a-f ]+)\t([a-z]\S*)\s*?(\S.*)?$", listing)
        return [Instruction(int(at, 16), len(code.replace(" ", "")) // 2, *text) for at, code, *text in lines]
