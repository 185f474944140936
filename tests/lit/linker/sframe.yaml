## The table of stack traces loses the unused function, and is sorted by address.
# RUN: yaml2obj %s -o %t.o
# RUN: ld --gc-sections -u second -Ttext=0x10000 %t.o -o %t
# RUN: readelf -l --sframe %t | FileCheck %s
# CHECK:      GNU_SFRAME
# CHECK:      Num FDEs: 2
# CHECK:      pc = 0x10000, size = 1 bytes
# CHECK:      0000000000010000 sp+24
# CHECK:      pc = 0x10001, size = 2 bytes
# CHECK:      0000000000010001 sp+8
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }
Sections:
  - { Name: .text.start, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: c3 }
  - { Name: .text.unused, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: c3 }
  - { Name: .text.second, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 90c3 }
  - Name: .sframe
    Type: SHT_PROGBITS
    Flags: [ SHF_ALLOC ]
    Content: e2de02000300f800030000000300000009000000000000003c000000000000000200000000000000010000000000000000000000010000000300000001000000000000000000000001000000060000000100000000000000000308000310000318
  - Name: .rela.sframe
    Type: SHT_RELA
    Info: .sframe
    Relocations:
      - { Offset: 28, Symbol: second, Type: R_X86_64_PC32 }
      - { Offset: 48, Symbol: unused, Type: R_X86_64_PC32 }
      - { Offset: 68, Symbol: _start, Type: R_X86_64_PC32 }
Symbols:
  - { Name: _start, Section: .text.start, Binding: STB_GLOBAL }
  - { Name: unused, Section: .text.unused, Binding: STB_GLOBAL }
  - { Name: second, Section: .text.second, Binding: STB_GLOBAL }
