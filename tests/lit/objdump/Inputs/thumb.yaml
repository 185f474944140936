# An Arm object with Thumb code, a literal pool, Arm code, and a call that a relocation completes.
--- !ELF
FileHeader: { Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_ARM, Flags: [ EF_ARM_EABI_VER5 ] }
Sections:
  - Name: .text
    Type: SHT_PROGBITS
    Flags: [ SHF_ALLOC, SHF_EXECINSTR ]
    Content: 08bf0148fff7feff78563412aabbccdd1eff2fe1
  - Name: .rel.text
    Type: SHT_REL
    Info: .text
    Relocations:
      - { Offset: 4, Symbol: callee, Type: R_ARM_THM_CALL }
      - { Offset: 8, Symbol: callee, Type: R_ARM_GOT_BREL }
  - { Name: .ARM.attributes, Type: SHT_ARM_ATTRIBUTES, Content: 41110000006165616269000107000000060a }
Symbols:
  - { Name: $t, Section: .text }
  - { Name: $d, Section: .text, Value: 8 }
  - { Name: half, Section: .text, Value: 14 }
  - { Name: $a, Section: .text, Value: 16 }
  - { Name: start, Type: STT_FUNC, Section: .text, Value: 1, Binding: STB_GLOBAL }
  - { Name: callee, Binding: STB_GLOBAL }
