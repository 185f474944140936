"""Each plant changes one thing in a library. It returns None if the place that it drew has no such thing."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from trials.program import Instruction, Program, Section, printed


@dataclass(frozen=True)
class Plant:
    offset: int
    replacement: bytes
    # The report must name one of these, or the place of this address.
    names: tuple[str, ...] = ()
    address: int | None = None


def at_address(program: Program, address: int, replacement: bytes) -> Plant:
    return Plant(program.offset_of(address), replacement, address=address)


def flipped(data: bytes, random: Random) -> bytes:
    return (int.from_bytes(data, "little") ^ 1 << random.randrange(8 * len(data))).to_bytes(len(data), "little")


def flip_in(program: Program, section: Section, start: int, size: int, random: Random) -> Plant:
    at = section.offset + start + random.randrange(size)
    address = section.address + at - section.offset if "A" in section.flags else None
    return Plant(at, flipped(program.data[at : at + 1], random), (section.name,), address)


def decoded(program: Program, instruction: Instruction, code: bytes) -> tuple[str, str] | None:
    """What objdump makes of other bytes in an instruction's place, if they are one instruction."""
    at, is_thumb = program.offset_of(instruction.address), program.machine == "armhf" and is_thumb_at(program, instruction)
    machine = {"amd64": "i386:x86-64", "arm64": "aarch64", "armhf": "arm", "riscv64": "riscv:rv64"}.get(program.machine, "i386")
    with open("instruction", "wb") as file:
        file.write(code + program.data[at + len(code) : at + 16])
    command = ["objdump", "-Dw", "-bbinary", f"-m{machine}", "--insn-width=16", *["-Mforce-thumb"] * is_thumb, "instruction"]
    first = re.search(r"(?m)^ *0:\t([0-9a-f ]+)\t([a-z]\S*)\s*?(\S.*)?$", printed(*command))
    return (first[2], first[3] or "") if first and len(first[1].replace(" ", "")) == 2 * len(code) else None


def is_thumb_at(program: Program, instruction: Instruction) -> bool:
    return instruction.size == 2 or program.data[program.offset_of(instruction.address) + 1] >= 0xE8


# The five machines' numbers for a relative relocation.
RELATIVE = {3, 8, 23, 1027}
NUMBER = r"(?<![\w.])-?(?:0x[0-9a-f]+|\d+)\b"
REGISTER = r"%\w+|\b(?:[a-z]{1,2}\d{1,2}|sp|lr|ra|ip|fp|sl|[wx]zr|zero)\b"


def operand(pattern: str) -> Callable[[Program, Random], Plant | None]:
    """Flips a bit of an instruction so that only an operand of that form changes."""

    def plant(program: Program, random: Random) -> Plant | None:
        candidates = program.instructions(random.choice(program.functions))
        candidates = [it for it in candidates if re.search(pattern, it.operands.split("<")[0]) and "nop" not in it.mnemonic]
        if not candidates:
            return None
        victim = random.choice(candidates)
        code = program.data[program.offset_of(victim.address) :][: victim.size]
        changed = flipped(code, random)
        texts = [decoded(program, victim, it) for it in (code, changed)]
        forms = {(text[0], re.sub(pattern, "", re.split(r"\s[#@/]/? ", text[1])[0])) for text in texts if text}
        return at_address(program, victim.address, changed) if None not in texts and texts[0] != texts[1] and len(forms) == 1 else None

    return plant


def call_to(program: Program, call: Instruction, target: int) -> bytes | None:
    code, distance = program.data[program.offset_of(call.address) :][: call.size], target - call.address
    match program.machine, call.mnemonic, call.size:
        case "amd64" | "i386", "call", 5 if code[0] == 0xE8:
            return b"\xe8" + (distance - 5).to_bytes(4, "little", signed=True)
        case "arm64", "bl", 4:
            word = 0x9400_0000 | distance >> 2 & 0x3FF_FFFF
        case "armhf", "bl", 4 if is_thumb_at(program, call) and abs(distance) < 1 << 21:
            distance -= 4
            word = 0xF800_F000 | distance >> 12 & 0x7FF | (distance >> 1 & 0x7FF) << 16
        case "riscv64", "jal", 4 if abs(distance) < 1 << 20:
            fields = (distance >> 20 & 1) << 31 | (distance >> 1 & 0x3FF) << 21 | (distance >> 11 & 1) << 20
            word = 0xEF | fields | distance & 0xFF000
        case _:
            return None
    return word.to_bytes(4, "little")


def call_target(program: Program, random: Random) -> Plant | None:
    calls = [it for it in program.instructions(random.choice(program.functions)) if re.search(r"<[^+]+>$", it.operands)]
    if not calls:
        return None
    call, callee = random.choice(calls), random.choice(program.functions)
    code = call_to(program, call, callee.address)
    return at_address(program, call.address, code) if code and f"{callee.address:x} <" not in call.operands else None


def table_entry(program: Program, random: Random) -> Plant | None:
    """Swaps two neighbouring words, as in a jump table or a table of numbers or pointers."""
    section = program.sections.get(random.choice([".rodata", ".rodata", ".data.rel.ro", ".data"]))
    if section is None or section.size < 16:
        return None
    address = section.address + random.randrange(section.size - 8) // 4 * 4
    first, second = (program.data[program.offset_of(address + step) :][:4] for step in (0, 4))
    return at_address(program, address, second + first) if first != second else None


def string(program: Program, random: Random) -> Plant | None:
    section = program.sections.get(".rodata")
    strings = section and list(re.finditer(rb"[ -~]{4,}\0", program.data[section.offset :][: section.size]))
    if not section or not strings:
        return None
    found = random.choice(strings)
    at = random.randrange(found.start(), found.end() - 1)
    return at_address(program, section.address + at, b"y" if program.data[section.offset + at] == ord("x") else b"x")


def in_section(*names: str) -> Callable[[Program, Random], Plant | None]:
    def plant(program: Program, random: Random) -> Plant | None:
        section = program.sections.get(random.choice(names))
        return section and flip_in(program, section, 0, section.size, random)

    return plant


def relocation(program: Program, random: Random) -> Plant | None:
    section = program.sections.get(random.choice([".rela.dyn", ".rela.dyn", ".rela.plt", ".rel.dyn", ".rel.dyn", ".rel.plt"]))
    if section is None:
        return None
    row = random.randrange(section.size // section.entry_size) * section.entry_size
    plant = flip_in(program, section, row, section.entry_size, random)
    patched = int.from_bytes(program.data[section.offset + row :][: program.word_size], "little")
    holder = program.section_at(patched)
    return Plant(plant.offset, plant.replacement, (section.name, (holder or section).name), patched)


def pointer(program: Program, random: Random) -> Plant | None:
    """Gives a pointer the target of another, or of its neighbour, as in a table of functions."""
    section, word = program.sections.get(".rela.dyn") or program.sections.get(".rel.dyn"), program.word_size
    if section is None or section.size < 2 * section.entry_size:
        return None
    count = section.size // section.entry_size
    first = random.randrange(count - 1)
    rows = [section.offset + row * section.entry_size for row in (first, random.choice([first + 1, random.randrange(count)]))]
    patched, other = (int.from_bytes(program.data[row : row + word], "little") for row in rows)
    kinds = {int.from_bytes(program.data[row + word :][:word], "little") for row in rows}
    holder = program.section_at(patched)
    if len(kinds) > 1 or not kinds <= RELATIVE or holder is None or program.section_at(other) is None:
        return None
    at, source = [row + 2 * word for row in rows] if section.name == ".rela.dyn" else map(program.offset_of, (patched, other))
    value = program.data[source : source + word]
    return Plant(at, value, (section.name, holder.name), patched) if value != program.data[at : at + word] else None


def binding(program: Program, random: Random) -> Plant | None:
    tables = [name for name in (".dynsym", ".symtab") if name in program.sections]
    if not tables:
        return None
    table = random.choice(tables)
    section, strings = program.sections[table], program.sections[".dynstr" if table == ".dynsym" else ".strtab"]
    row = section.offset + random.randrange(section.size // section.entry_size) * section.entry_size
    at = row + (4 if program.word_size == 8 else 12)
    name_at = strings.offset + int.from_bytes(program.data[row : row + 4], "little")
    name = program.data[name_at : program.data.index(0, name_at)].decode()
    return Plant(at, bytes([program.data[at] ^ 0x30]), (name,)) if program.data[at] >> 4 in (1, 2) else None


def segment_flags(program: Program, random: Random) -> Plant:
    offset, size, count = program.header_table(0)
    at = offset + size * random.randrange(count) + (4 if program.word_size == 8 else 24)
    return Plant(at, bytes([program.data[at] ^ 1 << random.randrange(3)]), ("program headers",))


def padding(program: Program, random: Random) -> Plant | None:
    """Changes a byte in a short gap between two symbols."""
    index = random.randrange(len(program.symbols) - 1)
    start, end = program.symbols[index].address + program.symbols[index].size, program.symbols[index + 1].address
    if not 0 < end - start < 16 or program.symbols_at(start) or not program.section_at(start):
        return None
    if program.section_at(start) != program.section_at(end):
        return None
    address = random.randrange(start, end)
    return at_address(program, address, flipped(program.data[program.offset_of(address) :][:1], random))


def dwarf_attribute(program: Program, random: Random) -> Plant | None:
    section = program.sections.get(".debug_info")
    if section is None:
        return None
    return flip_in(program, section, random.choice(random.choice(program.attributes)), 1, random)


def in_weak_copy(program: Program, random: Random) -> Plant | None:
    """Only the input objects can show what such a function should hold."""
    if not program.other_copies:
        return None
    function = random.choice(program.other_copies)
    address = function.address + random.randrange(function.size)
    return at_address(program, address, flipped(program.data[program.offset_of(address) :][:1], random))


def any_bit(program: Program, random: Random) -> Plant | None:
    """Each section and header table is as likely as any other. Only the verdict is checked, not the place."""
    tables = [program.header_table(which) for which in (0, 1)]
    spans = [(it.offset, it.size) for it in program.sections.values() if "build-id" not in it.name]
    start, size = random.choice([(0, tables[0][0]), *((offset, size * count) for offset, size, count in tables), *spans])
    at = start + random.randrange(size)
    return Plant(at, flipped(program.data[at : at + 1], random))


PLANTS: dict[str, Callable[[Program, Random], Plant | None]] = {
    "immediate": operand(NUMBER),
    "register": operand(REGISTER),
    "call target": call_target,
    "table entry": table_entry,
    "string": string,
    "constant": in_section(".rodata", ".rodata", ".data"),
    "relocation": relocation,
    "pointer": pointer,
    "binding": binding,
    "segment flags": segment_flags,
    "padding": padding,
    "DWARF attribute": dwarf_attribute,
    "weak copy": in_weak_copy,
    "any bit": any_bit,
}
