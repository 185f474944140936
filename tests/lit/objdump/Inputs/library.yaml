# An x86-64 library: two functions, a table in the code, and a call through the PLT.
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64, Entry: 0x1020 }
ProgramHeaders:
  - { Type: PT_LOAD, Flags: [ PF_R, PF_X ], FirstSec: .plt, LastSec: .text, VAddr: 0x1000, Align: 0x1000 }
Sections:
  - Name: .plt
    Type: SHT_PROGBITS
    Flags: [ SHF_ALLOC, SHF_EXECINSTR ]
    Address: 0x1000
    AddressAlign: 16
    Content: ff35ea0f0000ff25ec0f00000f1f4000ff25ea0f00006800000000e9e0ffffff
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [ SHF_ALLOC, SHF_EXECINSTR ]
    Address: 0x1020
    Content: 9085ff7405e8e6ffffff48b88877665544332211c3000000000000000000000068656c6c6f2100c3
  - { Name: .got.plt, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_WRITE ], Address: 0x2000, Size: 8 }
  - Name: .rela.plt
    Type: SHT_RELA
    Flags: [ SHF_ALLOC ]
    Link: .dynsym
    Relocations: [ { Offset: 0x2000, Symbol: puts, Type: R_X86_64_JUMP_SLOT } ]
  - Name: .dynamic
    Type: SHT_DYNAMIC
    Flags: [ SHF_ALLOC, SHF_WRITE ]
    Link: .dynstr
    Entries: [ { Tag: DT_NEEDED, Value: 1 }, { Tag: DT_FLAGS, Value: 8 }, { Tag: DT_TLSDESC_PLT, Value: 0 }, { Tag: DT_NULL, Value: 0 } ]
Symbols:
  - { Name: local_alias, Type: STT_FUNC, Section: .text, Value: 0x1021, Size: 20 }
  - { Name: table, Type: STT_OBJECT, Section: .text, Value: 0x1040, Size: 7 }
  - { Name: _Z5greetb, Type: STT_FUNC, Section: .text, Value: 0x1021, Size: 20, Binding: STB_GLOBAL }
  - { Name: "last\e", Type: STT_FUNC, Section: .text, Value: 0x1047, Size: 1, Binding: STB_WEAK, Other: [ STV_HIDDEN ] }
DynamicSymbols:
  - { Name: puts, Type: STT_FUNC, Binding: STB_GLOBAL }
