# sum.c, compiled by GCC 12 with `-O2 -g`, linked with compressed debug sections.
--- !ELF
FileHeader:
  Class:           ELFCLASS64
  Data:            ELFDATA2LSB
  Type:            ET_DYN
  Machine:         EM_X86_64
ProgramHeaders:
  - Type:            PT_LOAD
    Flags:           [ PF_X, PF_R ]
    FirstSec:        .gnu.hash
    LastSec:         .eh_frame
    Align:           0x1000
    Offset:          0x0
  - Type:            PT_LOAD
    Flags:           [ PF_W, PF_R ]
    FirstSec:        .dynamic
    LastSec:         .bss
    VAddr:           0x1270
    Align:           0x1000
    Offset:          0x270
  - Type:            PT_DYNAMIC
    Flags:           [ PF_W, PF_R ]
    FirstSec:        .dynamic
    LastSec:         .dynamic
    VAddr:           0x1270
    Align:           0x8
    Offset:          0x270
  - Type:            PT_GNU_STACK
    Flags:           [ PF_W, PF_R ]
    Align:           0x10
    Offset:          0x0
Sections:
  - Name:            .gnu.hash
    Type:            SHT_GNU_HASH
    Flags:           [ SHF_ALLOC ]
    Address:         0x120
    Link:            .dynsym
    AddressAlign:    0x8
    Header:
      SymNdx:          0x2
      Shift2:          0x6
    BloomFilter:     [ 0x80400004000020 ]
    HashBuckets:     [ 0x2, 0x3 ]
    HashValues:      [ 0xB88AB9B, 0x7C97D177 ]
  - Name:            .dynsym
    Type:            SHT_DYNSYM
    Flags:           [ SHF_ALLOC ]
    Address:         0x148
    Link:            .dynstr
    AddressAlign:    0x8
  - Name:            .dynstr
    Type:            SHT_STRTAB
    Flags:           [ SHF_ALLOC ]
    Address:         0x1A8
    AddressAlign:    0x1
  - Name:            .rela.plt
    Type:            SHT_RELA
    Flags:           [ SHF_ALLOC, SHF_INFO_LINK ]
    Address:         0x1B8
    Link:            .dynsym
    AddressAlign:    0x8
    Info:            .got.plt
    Relocations:
      - { Offset: 0x1378, Symbol: leaf, Type: R_X86_64_JUMP_SLOT }
  - Name:            .plt
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC, SHF_EXECINSTR ]
    Address:         0x1D0
    AddressAlign:    0x10
    EntSize:         0x10
    Content:         FF3592110000FF25941100000F1F4000FF25921100006800000000E9E0FFFFFF
  - Name:            .text
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC, SHF_EXECINSTR ]
    Address:         0x1F0
    AddressAlign:    0x10
    Content:         5389FBE8E8FFFFFF8D1C4389DFE8DEFFFFFF8D3C00E8D6FFFFFF01D85BC3
  - Name:            .eh_frame
    Type:            SHT_PROGBITS
    Flags:           [ SHF_ALLOC ]
    Address:         0x210
    AddressAlign:    0x8
    Content:         1400000000000000017A5200017810011B0C0708900100001C0000001C000000C0FFFFFF1E00000000410E1083025C0E0800000000000000200000003C00000080FFFFFF20000000000E10460E184A0F0B770880003F1A3B2A332422
  - Name:            .dynamic
    Type:            SHT_DYNAMIC
    Flags:           [ SHF_WRITE, SHF_ALLOC ]
    Address:         0x1270
    Link:            .dynstr
    AddressAlign:    0x8
    Entries:
      - Tag:             DT_GNU_HASH
        Value:           0x120
      - Tag:             DT_STRTAB
        Value:           0x1A8
      - Tag:             DT_SYMTAB
        Value:           0x148
      - Tag:             DT_STRSZ
        Value:           0xF
      - Tag:             DT_SYMENT
        Value:           0x18
      - Tag:             DT_PLTGOT
        Value:           0x1360
      - Tag:             DT_PLTRELSZ
        Value:           0x18
      - Tag:             DT_PLTREL
        Value:           0x7
      - Tag:             DT_JMPREL
        Value:           0x1B8
      - Tag:             DT_NULL
        Value:           0x0
      - Tag:             DT_NULL
        Value:           0x0
      - Tag:             DT_NULL
        Value:           0x0
      - Tag:             DT_NULL
        Value:           0x0
      - Tag:             DT_NULL
        Value:           0x0
      - Tag:             DT_NULL
        Value:           0x0
  - Name:            .got.plt
    Type:            SHT_PROGBITS
    Flags:           [ SHF_WRITE, SHF_ALLOC ]
    Address:         0x1360
    AddressAlign:    0x8
    EntSize:         0x8
    Content:         '701200000000000000000000000000000000000000000000E601000000000000'
  - Name:            .bss
    Type:            SHT_NOBITS
    Flags:           [ SHF_WRITE, SHF_ALLOC ]
    Address:         0x1380
    AddressAlign:    0x10
    Size:            0x10
  - Name:            .debug_info
    Type:            SHT_PROGBITS
    Flags:           [ SHF_COMPRESSED ]
    AddressAlign:    0x8
    Content:         0100000000000000C6010000000000000100000000000000789C6550BB4A4341103DB377F73E62626EBC9A425448A11002017B0BB196548A56361622F828A218ACF2093676D6B6F9012BBFC852B0F19CBD8AC10CCCEBCCECCC997D3720C07250B201CDA6A294FA6188B2853FC977684AB3FC84BEB8BA7D8059A53841A34767D63F531B967CB8BCB943331F326D3563695771914CAB7AD67247A80B7AFE446D2B4039BEBF868588FE67602FCF443A13D65BAAAF5035DA896E9A09D205DB2AADD3ECB1DB6DE8B042B503EA3EB59A11FFFA99ED22EDAC1C32B7379A11F3435DE45CDDF148F576ECC6F4AB8D391041747E493A3149DBF6CAFC94E1911A66730D5E77FB7E5C72C1F05C4B3E6D7109B0D615295FFFAC66A413F8F83DDDF80F495D219A4414DF6F7B2279
  - Name:            .debug_abbrev
    Type:            SHT_PROGBITS
    Flags:           [ SHF_COMPRESSED ]
    AddressAlign:    0x8
    Content:         010000000000000068010000000000000100000000000000789C5D50CD4EC240189CAFCB4A656CA12CDA36866013883712120E80060C277A3521EA33F00624EA63E9E3B95F0BA1F1B6999F6F66562C662E487FB62910CC61E255214F5CB23C8366279FF2ED80568920FBCA003B94997B95DF2DF7E97B211F7C23706561C2DA5B0C4B2F6F2732891DCDE87E9448BFDDF3A74227262657D400F19AEB484DACF3221EFC9D4EA41D4ED0C2031C835CD384C04DD73FF576346F883679E04BC553D9E467F0312FDD73AE095D0B35F42A36BCB05AE9253B569AC4365A9C56F729FB5449D71C4BDDAAE86087FA536EA7D20C7DA8D8BBFF20803F12242639
  - Name:            .debug_line
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         88000000050008002A000000010101FB0E0D00010101010000000100000101011F010600000002011F020F02000000000000000000000510000902F00100000000000016050313051310052201051311052201051006142005292C580532133C0505061505130E0522010529060174051E06160531060E0527405805030613052406112E0501140202000101
  - Name:            .debug_line_str
    Type:            SHT_PROGBITS
    Flags:           [ SHF_MERGE, SHF_STRINGS ]
    AddressAlign:    0x1
    EntSize:         0x1
    Content:         73756D2E63002F73726300
  - Name:            .debug_loclists
    Type:            SHT_PROGBITS
    Flags:           [ SHF_COMPRESSED ]
    AddressAlign:    0x8
    Content:         010000000000000072000000000000000100000000000000789CCB6360606065E0604000160676C65016766EC660166E3996C58CA1F36112DC5240312919B602866206A5F92C32728C0120612149D602064395F90C4C4025428CC1401AD9142013CEE5007201254109A8
  - Name:            .debug_rnglists
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         24000000050008000000000004000004030B0004000004030800040B1A041A1C00040B1204121500
  - Type:            SectionHeaderTable
    Sections:
      - Name:            .gnu.hash
      - Name:            .dynsym
      - Name:            .dynstr
      - Name:            .rela.plt
      - Name:            .plt
      - Name:            .text
      - Name:            .eh_frame
      - Name:            .dynamic
      - Name:            .got.plt
      - Name:            .bss
      - Name:            .debug_aranges
      - Name:            .debug_info
      - Name:            .debug_abbrev
      - Name:            .debug_line
      - Name:            .debug_str
      - Name:            .debug_line_str
      - Name:            .debug_loclists
      - Name:            .debug_rnglists
      - Name:            .symtab
      - Name:            .strtab
      - Name:            .shstrtab
Symbols:
  - Name:            sum.c
    Type:            STT_FILE
    Index:           SHN_ABS
  - Type:            STT_FILE
    Index:           SHN_ABS
  - Name:            _DYNAMIC
    Type:            STT_OBJECT
    Section:         .dynamic
    Value:           0x1270
  - Name:            _GLOBAL_OFFSET_TABLE_
    Type:            STT_OBJECT
    Section:         .got.plt
    Value:           0x1360
  - Name:            leaf
    Binding:         STB_GLOBAL
  - Name:            sum
    Type:            STT_FUNC
    Section:         .text
    Binding:         STB_GLOBAL
    Value:           0x1F0
    Size:            0x1E
  - Name:            head
    Type:            STT_OBJECT
    Section:         .bss
    Binding:         STB_GLOBAL
    Value:           0x1380
    Size:            0x10
DynamicSymbols:
  - Name:            leaf
    Binding:         STB_GLOBAL
  - Name:            sum
    Type:            STT_FUNC
    Section:         .text
    Binding:         STB_GLOBAL
    Value:           0x1F0
    Size:            0x1E
  - Name:            head
    Type:            STT_OBJECT
    Section:         .bss
    Binding:         STB_GLOBAL
    Value:           0x1380
    Size:            0x10
DWARF:
  debug_str:
    - twice
    - total
    - head
    - leaf
    - inner
    - more
    - next
    - bits
    - GNU C17 12.2.0
  debug_aranges:
    - Length:          0x2C
      Version:         2
      CuOffset:        0x0
      AddressSize:     0x8
      Descriptors:
        - Address:         0x1F0
          Length:          0x1E
...
