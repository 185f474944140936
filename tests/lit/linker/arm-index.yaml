## After -r, several index sections can describe one code section. Only the last is followed by "cannot unwind".
# RUN: yaml2obj %s -o %t.o
# RUN: ld -e 0 -Ttext=0x10000 --section-start .ARM.exidx=0x10008 %t.o -o %t
# RUN: readelf -x .ARM.exidx %t | FileCheck %s
# CHECK:      0x00010008 f8ffff7f b0b0b080 f4ffff7f b0b0b080
# CHECK-NEXT: 0x00010018 f0ffff7f 01000000
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_ARM }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Size: 8 }
  - { Name: .ARM.exidx.a, Type: SHT_ARM_EXIDX, Flags: [ SHF_ALLOC, SHF_LINK_ORDER ], Link: .text, Content: 00000000b0b0b080 }
  - { Name: .ARM.exidx.b, Type: SHT_ARM_EXIDX, Flags: [ SHF_ALLOC, SHF_LINK_ORDER ], Link: .text, Content: 04000000b0b0b080 }
  - { Name: .rel.a, Type: SHT_REL, Info: .ARM.exidx.a, Relocations: [ { Symbol: code, Type: R_ARM_PREL31 } ] }
  - { Name: .rel.b, Type: SHT_REL, Info: .ARM.exidx.b, Relocations: [ { Symbol: code, Type: R_ARM_PREL31 } ] }
Symbols:
  - { Name: code, Section: .text }
