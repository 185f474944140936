# sum.c, compiled by GCC 12 with `-O2 -gdwarf-4 -gpubnames`.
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
  - Name:            .debug_info
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         CB0100000400000000000801000000000C000000000000000000000000000000001E000000000000000000000002000000001001010858000000036C6F77000101135800000004031D0004000000000101295F0000000800050405696E740006082D00000007000000000101312D00000009030000000000000000080000000001020558000000910000000958000000000A73756D000105055800000000000000000000001E00000000000000019C9A0100000B780001050D5800000000000000000000000C000000000106075800000000000000000000000D000000003F0100000C000000000107095800000000000000000000000EB601000000000000000000000200000000010710310100000FC301000000000000000000001000000000000000007B00000011015502730000001200000000000000007B00000000139A0100000000000000000000020000000001060F0FAB010000000000000000000013B6010000000000000000000004000000000104290FC301000000000000000000001000000000000000007B0000001101550273000000000014000000000104135800000003B601000015780001041D58000000001600000000010313580000000315780001031D580000000000
  - Name:            .debug_abbrev
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         011101250E130B030E1B0EB442191101120710170000021301030E0B0B3A0B3B0B390B01130000030D0003083A0B3B0B390B49130B0B0D0B0C0B380B0000040D00030E3A0B3B0B390B4913380B00000524000B0B3E0B03080000060F000B0B49130000073400030E3A0B3B0B390B49133F1902180000082E013F19030E3A0B3B0B390B271949133C1901130000090500491300000A2E013F1903083A0B3B0B390B27194913110112074018974219011300000B050003083A0B3B0B390B49130217B7421700000C3400030E3A0B3B0B390B49130217B7421700000D0B015517011300000E1D0131135201B8420B5517580B590B570B011300000F050031130217B7421700001089820101110131130000118A820100021891421800001289820100110131130000131D0131135201B8420B5517580B590B570B0000142E01030E3A0B3B0B390B27194913200B0113000015050003083A0B3B0B390B49130000162E01030E3A0B3B0B390B27194913200B000000
  - Name:            .debug_loc
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         0000000000000000000000000000070000000000000001005507000000000000000B000000000000000100530B000000000000001E000000000000000400F301559F000000000000000000000000000000000000000000000B000000000000001A000000000000000100531A000000000000001C00000000000000060070007300229F1C000000000000001E00000000000000010050000000000000000000000000000000000000120000000000000019000000000000000500700031249F0000000000000000000000000000000002000B00000000000000120000000000000001005300000000000000000000000000000000020000000000000000000000070000000000000001005507000000000000000B000000000000000100530000000000000000000000000000000004000000000000000000000007000000000000000100550700000000000000080000000000000001005300000000000000000000000000000000
  - Name:            .debug_pubnames
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         45000000020000000000CF0100006500000068656164006500000068656164007B0000006C656166009100000073756D009A010000696E6E657200B601000074776963650000000000
  - Name:            .debug_pubtypes
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         1F000000020000000000CF01000058000000696E74002D000000626974730000000000
  - Name:            .debug_line
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         7900000004001D000000010101FB0E0D0001010101000000010000010073756D2E6300000000000510000902000000000000000016050313051310052201051311052201051006142005292C580532133C0505061505130E0522010529060174051E06160531060E0527405805030613052406112E0501140202000101
  - Name:            .note.GNU-stack
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
  - Name:            .eh_frame
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC ]
    AddressAlign:    0x8
    Content:         1400000000000000017A5200017810011B0C0708900100001C0000001C000000000000001E00000000410E1083025C0E0800000000000000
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
  - Name:            .rela.debug_info
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .debug_info
    Relocations:
      - { Offset: 0x6, Symbol: .debug_abbrev, Type: R_X86_64_32 }
      - { Offset: 0xC, Symbol: .debug_str, Type: R_X86_64_32, Addend: 48 }
      - { Offset: 0x11, Symbol: .debug_str, Type: R_X86_64_32, Addend: 63 }
      - { Offset: 0x15, Symbol: .debug_str, Type: R_X86_64_32, Addend: 12 }
      - { Offset: 0x19, Symbol: .text, Type: R_X86_64_64 }
      - { Offset: 0x29, Symbol: .debug_line, Type: R_X86_64_32 }
      - { Offset: 0x2E, Symbol: .debug_str, Type: R_X86_64_32, Addend: 43 }
      - { Offset: 0x4B, Symbol: .debug_str, Type: R_X86_64_32, Addend: 38 }
      - { Offset: 0x66, Symbol: .debug_str, Type: R_X86_64_32, Addend: 33 }
      - { Offset: 0x73, Symbol: head, Type: R_X86_64_64 }
      - { Offset: 0x7C, Symbol: .debug_str, Type: R_X86_64_32, Addend: 17 }
      - { Offset: 0x9D, Symbol: .text, Type: R_X86_64_64 }
      - { Offset: 0xBD, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 6 }
      - { Offset: 0xC1, Symbol: .debug_loc, Type: R_X86_64_32 }
      - { Offset: 0xC6, Symbol: .debug_str, Type: R_X86_64_32, Addend: 6 }
      - { Offset: 0xD1, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 88 }
      - { Offset: 0xD5, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 82 }
      - { Offset: 0xDA, Symbol: .debug_ranges, Type: R_X86_64_32, Addend: 96 }
      - { Offset: 0xE3, Symbol: .debug_str, Type: R_X86_64_32, Addend: 28 }
      - { Offset: 0xEE, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 168 }
      - { Offset: 0xF2, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 166 }
      - { Offset: 0xFB, Symbol: .text, Type: R_X86_64_64, Addend: 11 }
      - { Offset: 0x104, Symbol: .debug_ranges, Type: R_X86_64_32, Addend: 144 }
      - { Offset: 0x114, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 209 }
      - { Offset: 0x118, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 207 }
      - { Offset: 0x11D, Symbol: .text, Type: R_X86_64_64, Addend: 18 }
      - { Offset: 0x132, Symbol: .text, Type: R_X86_64_64, Addend: 26 }
      - { Offset: 0x144, Symbol: .text, Type: R_X86_64_64 }
      - { Offset: 0x14D, Symbol: .debug_ranges, Type: R_X86_64_32 }
      - { Offset: 0x159, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 248 }
      - { Offset: 0x15D, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 244 }
      - { Offset: 0x166, Symbol: .text, Type: R_X86_64_64 }
      - { Offset: 0x16F, Symbol: .debug_ranges, Type: R_X86_64_32, Addend: 48 }
      - { Offset: 0x17B, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 306 }
      - { Offset: 0x17F, Symbol: .debug_loc, Type: R_X86_64_32, Addend: 302 }
      - { Offset: 0x184, Symbol: .text, Type: R_X86_64_64, Addend: 8 }
      - { Offset: 0x19B, Symbol: .debug_str, Type: R_X86_64_32, Addend: 22 }
      - { Offset: 0x1B7, Symbol: .debug_str, Type: R_X86_64_32 }
  - Name:            .rela.debug_pubnames
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .debug_pubnames
    Relocations:
      - { Offset: 0x6, Symbol: .debug_info, Type: R_X86_64_32 }
  - Name:            .rela.debug_pubtypes
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .debug_pubtypes
    Relocations:
      - { Offset: 0x6, Symbol: .debug_info, Type: R_X86_64_32 }
  - Name:            .rela.debug_aranges
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .debug_aranges
    Relocations:
      - { Offset: 0x6, Symbol: .debug_info, Type: R_X86_64_32 }
      - { Offset: 0x10, Symbol: .text, Type: R_X86_64_64 }
  - Name:            .rela.debug_line
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .debug_line
    Relocations:
      - { Offset: 0x2C, Symbol: .text, Type: R_X86_64_64 }
  - Name:            .rela.eh_frame
    Type:            SHT_RELA
    Flags:           [ SHF_INFO_LINK ]
    Link:            .symtab
    AddressAlign:    0x8
    Info:            .eh_frame
    Relocations:
      - { Offset: 0x20, Symbol: .text, Type: R_X86_64_PC32 }
  - Type:            SectionHeaderTable
    Sections:
      - Name:            .text
      - Name:            .rela.text
      - Name:            .data
      - Name:            .bss
      - Name:            .debug_info
      - Name:            .rela.debug_info
      - Name:            .debug_abbrev
      - Name:            .debug_loc
      - Name:            .debug_pubnames
      - Name:            .rela.debug_pubnames
      - Name:            .debug_pubtypes
      - Name:            .rela.debug_pubtypes
      - Name:            .debug_aranges
      - Name:            .rela.debug_aranges
      - Name:            .debug_ranges
      - Name:            .debug_line
      - Name:            .rela.debug_line
      - Name:            .debug_str
      - Name:            .note.GNU-stack
      - Name:            .eh_frame
      - Name:            .rela.eh_frame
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
  - Name:            .debug_info
    Type:            STT_SECTION
    Section:         .debug_info
  - Name:            .debug_abbrev
    Type:            STT_SECTION
    Section:         .debug_abbrev
  - Name:            .debug_loc
    Type:            STT_SECTION
    Section:         .debug_loc
  - Name:            .debug_ranges
    Type:            STT_SECTION
    Section:         .debug_ranges
  - Name:            .debug_line
    Type:            STT_SECTION
    Section:         .debug_line
  - Name:            .debug_str
    Type:            STT_SECTION
    Section:         .debug_str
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
DWARF:
  debug_str:
    - twice
    - total
    - '/src'
    - leaf
    - inner
    - more
    - head
    - next
    - bits
    - GNU C17 12.2.0
    - sum.c
  debug_aranges:
    - Length:          0x2C
      Version:         2
      CuOffset:        0x0
      AddressSize:     0x8
      Descriptors:
        - Address:         0x0
          Length:          0x1E
  debug_ranges:
    - Offset:          0x0
      AddrSize:        0x8
      Entries:         []
    - Offset:          0x10
      AddrSize:        0x8
      Entries:
        - LowOffset:       0x3
          HighOffset:      0xB
    - Offset:          0x30
      AddrSize:        0x8
      Entries:         []
    - Offset:          0x40
      AddrSize:        0x8
      Entries:
        - LowOffset:       0x3
          HighOffset:      0x8
    - Offset:          0x60
      AddrSize:        0x8
      Entries:
        - LowOffset:       0xB
          HighOffset:      0x1A
        - LowOffset:       0x1A
          HighOffset:      0x1C
    - Offset:          0x90
      AddrSize:        0x8
      Entries:
        - LowOffset:       0xB
          HighOffset:      0x12
        - LowOffset:       0x12
          HighOffset:      0x15
...
