## Relaxation, garbage collection, a script for firmware, -r and the errors, on x86-64.
# RUN: split-file %s %t
# RUN: yaml2obj %t/main.yaml -o %t/main.o
# RUN: yaml2obj %t/other.yaml -o %t/other.o

# RUN: ld -static --gc-sections -Ttext=0x401000 -Tdata=0x403000 %t/main.o %t/other.o -o %t/static
# RUN: readelf -x .text %t/static | FileCheck %s --check-prefix=STATIC
## The load from the GOT becomes lea, and the unused ud2 is gone.
# STATIC: 0x00401000 488d05f9 1f0000e8 00000000 c3 {{ *}}H

# RUN: ld -shared -soname libx.so --version-script %t/versions %t/main.o %t/other.o -o %t/shared
# RUN: readelf -rW %t/shared | FileCheck %s --check-prefix=SHARED
# SHARED: R_X86_64_RELATIVE
# SHARED: R_X86_64_GLOB_DAT {{.*}} value@@V1
# SHARED: R_X86_64_JUMP_SLOT {{.*}} helper@@V1

# RUN: ld -T %t/firmware.ld %t/main.o %t/other.o -o %t/firmware
# RUN: readelf -lsW %t/firmware | FileCheck %s --check-prefix=SCRIPT
# SCRIPT: LOAD {{.*}} 0x0000000020000000 0x0000000008000010 0x000008
# SCRIPT: 0000000008000010 {{.*}} ABS data_load

# RUN: ld -r %t/main.o %t/other.o -o %t/both.o
# RUN: ld -static --gc-sections -Ttext=0x401000 -Tdata=0x403000 %t/both.o -o %t/again
# RUN: readelf -x .text %t/again | FileCheck %s --check-prefix=STATIC

# RUN: ld -shared --sort-inputs --build-id --threads 1 %t/main.o %t/other.o -o %t/one
# RUN: ld -shared --sort-inputs --build-id --threads 3 %t/other.o %t/main.o -o %t/two
# RUN: cmp %t/one %t/two

# RUN: not ld %t/main.o --defsym helpre=1 -o %t/one 2>&1 | FileCheck %s --check-prefix=UNDEFINED
# RUN: cmp %t/one %t/two
# UNDEFINED:      undefined symbol 'helper'
# UNDEFINED-NEXT: referenced at {{.*}}main.o:(.text+0x8)
# UNDEFINED-NEXT: did you mean 'helpre'?

# RUN: not ld %t/main.o %t/other.o %t/other.o -o %t/one 2>&1 | FileCheck %s --check-prefix=DUPLICATE
# DUPLICATE: duplicate symbol 'helper'

# RUN: not ld -z unheard-of %t/main.o 2>&1 | FileCheck %s --check-prefix=OPTION
# OPTION: -z unheard-of is unknown or not supported

#--- versions
V1 { global: value; help*; local: *; };
#--- firmware.ld
MEMORY { flash (rx) : ORIGIN = 0x08000000, LENGTH = 1K  ram (w) : ORIGIN = 0x20000000, LENGTH = 1K }
SECTIONS {
  .text : { KEEP(*(.text)) *(SORT(.text.*)) . = ALIGN(16); } > flash
  .data : { *(.data) } > ram AT> flash
  data_load = LOADADDR(.data);
}
#--- main.yaml
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 488b0500000000e800000000 }
  - { Name: .data, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_WRITE ], Size: 8 }
  - Name: .rela.text
    Type: SHT_RELA
    Info: .text
    Relocations:
      - { Offset: 3, Symbol: value, Type: R_X86_64_REX_GOTPCRELX, Addend: -4 }
      - { Offset: 8, Symbol: helper, Type: R_X86_64_PLT32, Addend: -4 }
  - { Name: .rela.data, Type: SHT_RELA, Info: .data, Relocations: [ { Symbol: _start, Type: R_X86_64_64 } ] }
Symbols:
  - { Name: _start, Section: .text, Binding: STB_GLOBAL }
  - { Name: value, Section: .data, Binding: STB_GLOBAL }
  - { Name: helper, Binding: STB_GLOBAL }
#--- other.yaml
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }
Sections:
  - { Name: .text.helper, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: c3 }
  - { Name: .text.unused, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: 0f0b }
Symbols:
  - { Name: helper, Section: .text.helper, Binding: STB_GLOBAL }
