## A function's address is that of a descriptor in the GOT. .rofixup lists the pointer, the descriptor's two
## words and the GOT itself.
# RUN: yaml2obj %s -o %t.o
# RUN: ld -m armelf_linux_fdpiceabi -Ttext=0x10000 --section-start .got=0x20000 -Tdata=0x21000 %t.o -o %t
# RUN: readelf -x .rofixup -x .got -x .data %t | FileCheck %s
# CHECK:      00100200 0c000200 10000200 00000200
# CHECK:      0x00020000 00000000 00000000 00000000 00000100
# CHECK-NEXT: 0x00020010 00000200
# CHECK:      0x00021000 0c000200
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_ARM }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 1eff2fe1 }
  - { Name: .data, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_WRITE ], Size: 4 }
  - { Name: .rel.data, Type: SHT_REL, Info: .data, Relocations: [ { Symbol: _start, Type: 163 } ] }
Symbols:
  - { Name: _start, Type: STT_FUNC, Section: .text, Binding: STB_GLOBAL }
