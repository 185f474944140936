--- !ELF
FileHeader:
  Class:   ELFCLASS[[BITS=64]]
  Data:    ELFDATA2[[ORDER=LSB]]
  Type:    ET_DYN
  Machine: [[MACHINE=EM_X86_64]]
ProgramHeaders:
  - { Type: PT_LOAD, Flags: [ PF_R, PF_W ], FirstSec: .text, LastSec: .bss, VAddr: 0x1000 }
  - { Type: PT_DYNAMIC, Flags: [ PF_R ], FirstSec: .dynamic, LastSec: .dynamic }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Address: 0x1000, Content: 9090C3 }
  - { Type: Fill, Pattern: CC, Size: 5 }
  - Name: .dynstr
    Type: SHT_STRTAB
  - Name: .dynamic
    Type: SHT_DYNAMIC
    Link: .dynstr
    AddressAlign: 8
    Entries:
      - { Tag: DT_NEEDED, Value: 1 }
      - { Tag: DT_FLAGS, Value: 0xA }
      - { Tag: DT_NULL, Value: 0 }
  - { Name: .bss, Type: SHT_NOBITS, Flags: [ SHF_ALLOC, SHF_WRITE ], Size: 0x40 }
  - Name: .rela.dyn
    Type: SHT_RELA
    Link: .dynsym
    AddressAlign: 8
    Relocations:
      - { Offset: 0x1001, Symbol: puts, Type: 1, Addend: -4 }
  - { Name: .relr.dyn, Type: SHT_RELR, AddressAlign: 8, Entries: [ 0x2000, 0x5 ] }
  - Name: .crel.text
    Type: SHT_CREL
    Link: .symtab
    Info: .text
    Relocations:
      - { Offset: 2, Symbol: _Z5startv, Type: 2, Addend: 7 }
  - { Name: .gnu.version, Type: SHT_GNU_versym, AddressAlign: 2, Entries: [ 0, 2 ] }
  - Name: .gnu.version_r
    Type: SHT_GNU_verneed
    AddressAlign: 4
    Dependencies:
      - Version: 1
        File: libz.so
        Entries:
          - { Name: V1, Hash: 1425, Flags: 0, Other: 2 }
  - Name: .note
    Type: SHT_NOTE
    AddressAlign: 4
    Notes:
      - { Name: GNU, Desc: DEADBEEF, Type: NT_GNU_BUILD_ID }
      - { Name: AMDGPU, Desc: 81A16192010C, Type: NT_AMDGPU_METADATA }
  - Name: .group
    Type: SHT_GROUP
    AddressAlign: 4
    Info: _Z5startv
    Members: [ SectionOrType: GRP_COMDAT, SectionOrType: .text ]
  - { Name: .stack_sizes, Type: SHT_PROGBITS, Entries: [ { Address: 0x1000, Size: 48 } ] }
  - Name: .llvm_bb_addr_map
    Type: SHT_LLVM_BB_ADDR_MAP
    Entries:
      - Version: 2
        BBRanges:
          - BaseAddress: 0x1000
            BBEntries:
              - { ID: 0, AddressOffset: 0, Size: 3, Metadata: 1 }
  - Name: .eh_frame
    Type: SHT_PROGBITS
    Address: 0x3000
    Content: 1000000000000000017A5200017810011B0C07081000000018000000E4DFFFFF0300000000410E10
  - Name: .sframe
    Type: SHT_GNU_SFRAME
    Content: E2DE02010300F80001000000010000000300000000000000140000000010000003000000000000000100000000000000000308
  - Name: .attributes
    Type: 0x70000003
    Content: 41130000006165616269000109000000060A0801
Symbols:
  - { Name: _Z5startv, Type: STT_FUNC, Section: .text, Binding: STB_GLOBAL, Value: 0x1000, Size: 3, Other: [ STV_HIDDEN ] }
DynamicSymbols:
  - { Name: puts, Binding: STB_GLOBAL }
DWARF:
  debug_str: [ main.c ]
  debug_abbrev:
    - Table:
        - Tag: DW_TAG_compile_unit
          Children: DW_CHILDREN_no
          Attributes:
            - { Attribute: DW_AT_name, Form: DW_FORM_strp }
  debug_info:
    - Version: 5
      UnitType: DW_UT_skeleton
      DwoID: 0x1122334455667788
      Entries:
        - { AbbrCode: 1, Values: [ Value: 0 ] }
  debug_aranges:
    - { Version: 2, CuOffset: 0, Descriptors: [ { Address: 0x1000, Length: 3 } ] }
