# A small shared library with one of each table. -D chooses its class, byte order and machine.
--- !ELF
FileHeader:
  Class: ELFCLASS[[BITS=64]]
  Data: ELFDATA2[[ORDER=LSB]]
  OSABI: ELFOSABI_GNU
  Type: ET_DYN
  Machine: EM_[[MACHINE=X86_64]]
ProgramHeaders:
  - { Type: PT_LOAD, Flags: [PF_R, PF_X], VAddr: 0x1000, FirstSec: .text, LastSec: .bss }
  - { Type: PT_DYNAMIC, Flags: [PF_R], VAddr: 0x1500, FirstSec: .dynamic, LastSec: .dynamic }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Address: 0x1000, Offset: 0x1000, Size: 0x20 }
  - Name: .rodata
    Type: SHT_PROGBITS
    Flags: [SHF_ALLOC]
    Content: 68656C6C6F00616200011B5B324A776F726C640A000077006900640065000000
  - { Name: .dynstr, Type: SHT_STRTAB, Flags: [SHF_ALLOC], Address: 0x1100, Offset: 0x1100 }
  - { Name: .dynsym, Type: SHT_DYNSYM, Flags: [SHF_ALLOC], Address: 0x1200, Offset: 0x1200 }
  - { Name: .gnu.version, Type: SHT_GNU_versym, Flags: [SHF_ALLOC], Address: 0x1300, Offset: 0x1300, Entries: [0, 3, 2, 0x8002] }
  - Name: .gnu.version_d
    Type: SHT_GNU_verdef
    Flags: [SHF_ALLOC]
    Address: 0x1340
    Offset: 0x1340
    Entries:
      - { Flags: 1, VersionNdx: 1, Names: [libdemo.so] }
      - { VersionNdx: 2, Names: [DEMO_1] }
  - Name: .gnu.version_r
    Type: SHT_GNU_verneed
    Flags: [SHF_ALLOC]
    Address: 0x13c0
    Offset: 0x13c0
    Dependencies:
      - { Version: 1, File: libc.so.6, Entries: [{ Name: LIBC_2, Hash: 0, Flags: 0, Other: 3 }] }
  - { Name: .hash, Type: SHT_HASH, Flags: [SHF_ALLOC], Address: 0x1400, Offset: 0x1400, Bucket: [3, 0], Chain: [0, 0, 1, 2] }
  - Name: .rela.dyn
    Type: SHT_RELA
    Flags: [SHF_ALLOC]
    Link: .dynsym
    Relocations:
      - { Offset: 0x1600, Symbol: puts, Type: 1, Addend: -4 }
      - { Offset: 0x1608, Type: 200, Addend: 16 }
  - { Name: .relr.dyn, Type: SHT_RELR, Flags: [SHF_ALLOC], Entries: [0x1600, 0x3] }
  - Name: .dynamic
    Type: SHT_DYNAMIC
    Flags: [SHF_ALLOC, SHF_WRITE]
    Address: 0x1500
    Offset: 0x1500
    Link: .dynstr
    Entries:
      - { Tag: DT_STRTAB, Value: 0x1100 }
      - { Tag: DT_SYMTAB, Value: 0x1200 }
      - { Tag: DT_HASH, Value: 0x1400 }
      - { Tag: DT_VERSYM, Value: 0x1300 }
      - { Tag: DT_VERDEF, Value: 0x1340 }
      - { Tag: DT_VERNEED, Value: 0x13c0 }
      - { Tag: DT_FLAGS_1, Value: 0x9 }
      - { Tag: DT_NULL, Value: 0 }
  - { Name: .bss, Type: SHT_NOBITS, Flags: [SHF_ALLOC, SHF_WRITE], Address: 0x1600, Offset: 0x1600, Size: 0x40 }
  - Name: .note.gnu.build-id
    Type: SHT_NOTE
    AddressAlign: 4
    Notes: [{ Name: GNU, Type: NT_GNU_BUILD_ID, Desc: 0123ABCD }]
Symbols:
  - { Name: demo.c, Type: STT_FILE, Index: SHN_ABS }
  - { Name: counter, Type: STT_OBJECT, Section: .bss, Value: 0x1600, Size: 16 }
  - { Name: _ZN4demo18a_rather_long_nameEi, Type: STT_FUNC, Binding: STB_GLOBAL, Section: .text, Value: 0x1010, Size: 8 }
  - { Name: chosen, Type: STT_GNU_IFUNC, Binding: STB_GLOBAL, Section: .text, Value: 0x1000, Size: 4 }
  - { Name: maybe, Binding: STB_WEAK }
  - { Name: puts, Binding: STB_GLOBAL }
DynamicSymbols:
  - { Name: puts, Type: STT_FUNC, Binding: STB_GLOBAL }
  - { Name: _ZN4demo18a_rather_long_nameEi, Type: STT_FUNC, Binding: STB_GLOBAL, Section: .text, Value: 0x1010, Size: 8 }
  - { Name: old, Type: STT_FUNC, Binding: STB_WEAK, Section: .text, Value: 0x1018 }
