//! The layout of a link that has no `SECTIONS` command.

use crate::Options;
use arch::linking::Target;

pub fn text(options: &Options, target: &Target) -> String {
    if options.is_relocatable {
        return String::new();
    }
    let base = if options.is_position_independent() { 0 } else { target.image_base() };
    let page = if options.separates_code(target) { ". = ALIGN(CONSTANT(MAXPAGESIZE));" } else { "" };
    let array = |name: &str, old: &str| {
        format!(
            ".{name}_array : {{ PROVIDE_HIDDEN(__{name}_array_start = .);
               KEEP(*(SORT_BY_INIT_PRIORITY(.{name}_array.*) SORT_BY_INIT_PRIORITY(.{old}.*)))
               KEEP(*(.{name}_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .{old}))
               PROVIDE_HIDDEN(__{name}_array_end = .); }}"
        )
    };
    let arrays = [array("preinit", "preinit_array"), array("init", "ctors"), array("fini", "dtors")].concat();
    let plain = |names: &str| -> String {
        names.split(' ').map(|name| format!("{name} : {{ *({name}) }}\n")).collect()
    };
    let tables = plain(
        ".note.gnu.property .note.gnu.build-id .interp .hash .gnu.hash .dynsym .dynstr .gnu.version \
         .gnu.version_d .gnu.version_r .rela.dyn .rel.dyn .relr.dyn .rela.plt .rel.plt",
    );
    let indirect = ["rel", "rela"].map(|form| {
        format!(
            ".{form}.iplt : {{ PROVIDE_HIDDEN(__{form}_iplt_start = .); *(.{form}.iplt)
               PROVIDE_HIDDEN(__{form}_iplt_end = .); }}"
        )
    });
    let indirect = indirect.concat();
    // FDPIC code finds the reserved words at offset 0 of the GOT.
    let (fixed_got, lazy_got) = match (target.is_fdpic, options.binds_now) {
        (false, false) => (".got : { *(.got) }", ".got.plt : { *(.got.plt) }"),
        (true, false) => ("", ".got : { *(.got.plt) *(.got) }"),
        (_, true) => (".got : { *(.got.plt) *(.got) }", ""),
    };
    format!(
        "SECTIONS {{
          . = SEGMENT_START(\"text-segment\", {base});
          PROVIDE(__executable_start = .);
          . += SIZEOF_HEADERS;
          {tables} {indirect} {page}
          .init : {{ KEEP(*(.init)) }}
          .plt : {{ *(.plt) }}
          .text : {{
            *(.text.unlikely .text.unlikely.*) *(.text.exit .text.exit.*) *(.text.startup .text.startup.*)
            *(.text.hot .text.hot.*) *(.text .text.* .gnu.linkonce.t.*)
          }}
          .fini : {{ KEEP(*(.fini)) }}
          PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);
          {page}
          .rodata : {{ *(.rodata .rodata.* .gnu.linkonce.r.*) }}
          .ARM.extab : {{ *(.ARM.extab*) }}
          .ARM.exidx : {{ PROVIDE_HIDDEN(__exidx_start = .); *(.ARM.exidx*) PROVIDE_HIDDEN(__exidx_end = .); }}
          .rofixup : {{ PROVIDE(__ROFIXUP_LIST__ = .); *(.rofixup) PROVIDE(__ROFIXUP_END__ = .); }}
          .eh_frame_hdr : {{ *(.eh_frame_hdr) }}
          .eh_frame : ONLY_IF_RO {{ *(.eh_frame) }}
          .sframe : {{ *(.sframe) }}
          .gcc_except_table : ONLY_IF_RO {{ *(.gcc_except_table .gcc_except_table.*) }}
          . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
          .eh_frame : ONLY_IF_RW {{ *(.eh_frame) }}
          .gcc_except_table : ONLY_IF_RW {{ *(.gcc_except_table .gcc_except_table.*) }}
          .tdata : {{ PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.*) }}
          .tbss : {{ *(.tbss .tbss.* .tcommon) }}
          {arrays}
          .ctors : {{ KEEP(*(.ctors)) }}
          .dtors : {{ KEEP(*(.dtors)) }}
          .data.rel.ro : {{ *(.data.rel.ro .data.rel.ro.*) }}
          .dynamic : {{ *(.dynamic) }}
          {fixed_got}
          . = DATA_SEGMENT_RELRO_END(0, .);
          {lazy_got}
          .data : {{ *(.data .data.* .gnu.linkonce.d.*) }}
          PROVIDE(_edata = .); PROVIDE(edata = .); PROVIDE(__bss_start = .); PROVIDE(__bss_start__ = .);
          .bss : {{ *(.dynbss) *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) }}
          . = ALIGN({word});
          PROVIDE(_end = .); PROVIDE(end = .); PROVIDE(__end__ = .); PROVIDE(__bss_end__ = .);
        }}",
        word = target.word()
    )
}
