## A call that cannot reach goes through a thunk: adrp x16; add x16; br x16.
# RUN: yaml2obj %s -o %t.o
# RUN: ld -Ttext=0x10000 --defsym far=0x10010008 %t.o -o %t
# RUN: readelf -x .text %t | FileCheck %s
# CHECK: 0x00010000 01000094 10000890 10220091 00021fd6
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AARCH64 }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: "00000094" }
  - { Name: .rela.text, Type: SHT_RELA, Info: .text, Relocations: [ { Symbol: far, Type: R_AARCH64_CALL26 } ] }
Symbols:
  - { Name: _start, Section: .text, Binding: STB_GLOBAL }
  - { Name: far, Binding: STB_GLOBAL }
