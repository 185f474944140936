# sum.c, compiled by GCC 12 with `-O2 -g -gsplit-dwarf`.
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
    AddressAlign:    0x1
    Content:         31000000050004080000000019CAC64D63F9E21F01F0010000000000001E0000000000000000000000000000000A00000008000000
  - Name:            .debug_abbrev
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         014A00110112071017760E1B0EB442197317000000
  - Name:            .debug_line
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         88000000050008002A000000010101FB0E0D00010101010000000100000101011F010000000002011F020F02050000000005000000000510000902F00100000000000016050313051310052201051311052201051006142005292C580532133C0505061505130E0522010529060174051E06160531060E0527405805030613052406112E0501140202000101
  - Name:            .debug_line_str
    Type:            SHT_PROGBITS
    Flags:           [ SHF_MERGE, SHF_STRINGS ]
    AddressAlign:    0x1
    EntSize:         0x1
    Content:         2F7372630073756D2E6300
  - Name:            .debug_gnu_pubnames
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         41000000020000000000430100004900000020686561640049000000206865616400680000003073756D0018010000B0696E6E6572002F010000B074776963650000000000
  - Name:            .debug_gnu_pubtypes
    Type:            SHT_PROGBITS
    AddressAlign:    0x1
    Content:         21000000020000000000430100003C00000090696E74001900000090626974730000000000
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
    - split.dwo
    - '/src'
  debug_aranges:
    - Length:          0x2C
      Version:         2
      CuOffset:        0x0
      AddressSize:     0x8
      Descriptors:
        - Address:         0x1F0
          Length:          0x1E
  debug_addr:
    - Length:          0x64
      Version:         0x5
      AddressSize:     0x8
      Entries:
        - Address:         0x20A
        - Address:         0x20C
        - Address:         0x1380
        - Address:         0x1F0
        - Address:         0x1F0
        - Address:         0x1FB
        - Address:         0x1F7
        - Address:         0x1F0
        - Address:         0x1F0
        - Address:         0x1F8
        - Address:         0x1FB
        - Address:         0x202
...
