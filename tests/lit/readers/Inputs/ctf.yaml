# sum.c, compiled by GCC 12 with `-O2 -gctf`, assembled with `--gsframe`.
--- !ELF
FileHeader:
  Class:           ELFCLASS64
  Data:            ELFDATA2LSB
  Type:            ET_REL
  Machine:         EM_X86_64
Sections:
  - Name:            .text
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC, SHF_EXECINSTR ]
    AddressAlign:    0x10
    Content:         5389FBE8000000008D1C4389DFE8000000008D3C00E80000000001D85BC3
  - Name:            .data
    Type:            SHT_PROGBITS
    Flags:           [ SHF_WRITE, SHF_ALLOC ]
    AddressAlign:    0x1
  - Name:            .bss
    Type:            SHT_NOBITS
    Flags:           [ SHF_WRITE, SHF_ALLOC ]
    AddressAlign:    0x10
    Size:            0x10
  - Name:            .ctf
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         F2DF040200000000000000002D00000000000000000000000400000014000000180000002800000030000000D40000003D00000001000000050000000700000006000000080000001300000018000000210000001D000000270000001300000001000000010000000200001A100000000A00000000000000030000000E0000004000000004000000060000000000000604000000200000010000000000000038010000000200000000000300000000000000000E0100000018000000010000160200000002000000000000001D0000000100001602000000020000000000000021000000010000160200000002000000000000002700000001000016020000000200000000000000006269747300696E74006C6F77006E6578740068656164006C6561660073756D00696E6E6572007477696365002F7372632F64656D6F2F73756D2E6300
  - Name:            .note.GNU-stack
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
  - Name:            .eh_frame
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC ]
    AddressAlign:    0x8
    Content:         1400000000000000017A5200017810011B0C0708900100001C0000001C000000000000001E00000000410E1083025C0E0800000000000000
  - Name:            .sframe
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC ]
    AddressAlign:    0x8
    Content:         E2DE02000300F8000100000003000000090000000000000014000000000000001E0000000000000003000000000000000003080103101D0308
  - Name:            .rela.text
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .text
    Relocations:
      - { Offset: 0x4, Symbol: leaf, Type: R_X86_64_PLT32, Addend: -4 }
      - { Offset: 0xE, Symbol: leaf, Type: R_X86_64_PLT32, Addend: -4 }
      - { Offset: 0x16, Symbol: leaf, Type: R_X86_64_PLT32, Addend: -4 }
  - Name:            .rela.eh_frame
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .eh_frame
    Relocations:
      - { Offset: 0x20, Symbol: .text, Type: R_X86_64_PC32 }
  - Name:            .rela.sframe
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .sframe
    Relocations:
      - { Offset: 0x1C, Symbol: .text, Type: R_X86_64_PC32 }
  - Type:            SectionHeaderTable
    Sections:
      - Name:            .text
      - Name:            .rela.text
      - Name:            .data
      - Name:            .bss
      - Name:            .ctf
      - Name:            .note.GNU-stack
      - Name:            .eh_frame
      - Name:            .rela.eh_frame
      - Name:            .sframe
      - Name:            .rela.sframe
      - Name:            .symtab
      - Name:            .strtab
      - Name:            .shstrtab
Symbols:
  - Name:            sum.c
    Type:            STT_FILE
    Index:           SHN_ABS
  - Name:            .text
    Type:            STT_SECTION
    Section:         .text
  - Name:            sum
    Type:            STT_FUNC
    Section:         .text
    Binding:         STB_GLOBAL
    Size:            0x1E
  - Name:            leaf
    Binding:         STB_GLOBAL
  - Name:            head
    Type:            STT_OBJECT
    Section:         .bss
    Binding:         STB_GLOBAL
    Size:            0x10
...
