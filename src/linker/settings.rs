//! From the command line to [`Options`].

use crate::options::{Arguments, Given, Opt};
use base::{Context, Endian, Result, bail};
use elf::{relocations::arm::*, *};
use link::{BuildId, Machine, Mode, Operand, Options, Symbolic, Target};

/// The byte order is left to `-EB`, `-EL` and the inputs.
const EMULATIONS: &[(&str, (Machine, bool))] = &[
    ("elf_x86_64", (Machine::X86_64, false)),
    ("aarch64linux", (Machine::Aarch64, false)),
    ("aarch64linuxb", (Machine::Aarch64, false)),
    ("aarch64elf", (Machine::Aarch64, false)),
    ("armelf", (Machine::Arm, false)),
    ("armelfb", (Machine::Arm, false)),
    ("armelf_linux_eabi", (Machine::Arm, false)),
    ("armelfb_linux_eabi", (Machine::Arm, false)),
    ("armelf_linux_fdpiceabi", (Machine::Arm, true)),
    ("armelfb_linux_fdpiceabi", (Machine::Arm, true)),
];

pub fn read(arguments: &Arguments) -> Result<Options> {
    let (mut options, mut mode, mut saved) = (Options::default(), Mode::default(), Vec::new());
    for given in arguments.iter() {
        let mut add = |operand| options.operands.push((operand, mode));
        match given.name {
            Opt::OPERAND => add(Operand::File(given.os_str().into())),
            "library" => add(Operand::Library(given.os_str().into())),
            "script" => add(Operand::Script(given.os_str().into())),
            "defsym" => add(Operand::Definition(given.text()?.into())),
            "static" | "Bdynamic" => mode.is_static = given.name == "static",
            "as-needed" | "no-as-needed" => mode.as_needed = given.name == "as-needed",
            "whole-archive" | "no-whole-archive" => mode.whole_archive = given.name == "whole-archive",
            "push-state" => saved.push(mode),
            "pop-state" => mode = saved.pop().context("--pop-state has no --push-state")?,
            "z" => keyword(&mut options, given)?,
            _ => set(&mut options, given)?,
        }
    }
    options.is_pie &= !options.is_shared;
    if options.is_relocatable && options.is_position_independent() {
        bail!("-r cannot be used with -shared or -pie");
    }
    Ok(options)
}

fn address(given: &Given, text: &str) -> Result<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16)
        .map_err(|_| given.invalid("expected a hexadecimal address"))
}

fn set(options: &mut Options, given: &Given) -> Result<()> {
    let (text, path) = (|| given.text().map(String::from), || given.os_str().into());
    let is_on = !given.name.starts_with("no-");
    match given.name {
        "output" => options.output = Some(path()),
        "library-path" => options.library_path.push(path()),
        "sysroot" => options.sysroot = path(),
        "m" => {
            let (machine, is_fdpic) = given.choice(EMULATIONS)?;
            options.target = Some(Target::new(machine, Endian::Little, is_fdpic));
        }
        "EB" => options.endian = Some(Endian::Big),
        "EL" => options.endian = Some(Endian::Little),
        "shared" => options.is_shared = true,
        "pie" | "no-pie" => options.is_pie = is_on,
        "relocatable" => options.is_relocatable = true,
        "sort-inputs" => options.sorts_inputs = true,
        "entry" => options.entry = Some(text()?),
        "init" => options.init = Some(text()?),
        "fini" => options.fini = Some(text()?),
        "dynamic-linker" => options.interpreter = Some(text()?),
        "no-dynamic-linker" => options.omits_interpreter = true,
        "soname" => options.soname = Some(text()?),
        "rpath" => options.run_path.push(text()?),
        "enable-new-dtags" | "disable-new-dtags" => options.uses_old_tags = given.name == "disable-new-dtags",
        "filter" => options.string_tags.push((DT_FILTER, text()?)),
        "auxiliary" => options.string_tags.push((DT_AUXILIARY, text()?)),
        "hash-style" => {
            (options.omits_sysv_hash, options.omits_gnu_hash) =
                given.choice(&[("sysv", (false, true)), ("gnu", (true, false)), ("both", (false, false))])?;
        }
        "undefined" => options.undefined.push(text()?),
        "require-defined" => options.required.push(text()?),
        "wrap" => options.wrapped.push(text()?),
        "version-script" => options.version_scripts.push(path()),
        "undefined-version" | "no-undefined-version" => options.forbids_undefined_versions = !is_on,
        "dynamic-list" => options.dynamic_lists.push(path()),
        "export-dynamic-symbol" => options.exported.push(text()?),
        "export-dynamic" | "no-export-dynamic" => options.exports_all = is_on,
        "exclude-libs" => options.excluded_libraries.extend(text()?.split([',', ':']).map(String::from)),
        "Bsymbolic" => options.symbolic = Symbolic::All,
        "Bsymbolic-functions" => options.symbolic = Symbolic::Functions,
        "no-undefined" => options.allows_undefined = Some(false),
        "allow-multiple-definition" => options.allows_duplicates = true,
        "gc-sections" | "no-gc-sections" => options.collects_garbage = is_on,
        "print-gc-sections" => options.prints_garbage = true,
        "strip-all" => options.strips_symbols = true,
        "strip-debug" => options.strips_debug = true,
        "discard-all" => options.discards_locals = true,
        "discard-locals" | "discard-none" => options.keeps_labels = given.name == "discard-none",
        "eh-frame-hdr" | "no-eh-frame-hdr" => options.has_frame_header = is_on,
        "build-id" => options.build_id = build_id(given)?,
        "compress-debug-sections" => {
            let (zlib, zstd) = (Some(ELFCOMPRESS_ZLIB), Some(ELFCOMPRESS_ZSTD));
            options.debug_compression =
                given.choice(&[("none", None), ("zlib", zlib), ("zlib-gabi", zlib), ("zstd", zstd)])?;
        }
        "Map" => options.map = Some(path()),
        "print-map" => options.map = Some("-".into()),
        "cref" => options.lists_references = true,
        "print-memory-usage" => options.prints_memory_usage = true,
        "sort-common" => {
            options.sorts_commons =
                Some(given.choice(&[("", false), ("descending", false), ("ascending", true)])?)
        }
        "unresolved-symbols" => {
            options.allows_undefined = Some(given.choice(&[
                ("report-all", false),
                ("ignore-in-shared-libs", false),
                ("ignore-all", true),
                ("ignore-in-object-files", true),
            ])?)
        }
        "nmagic" => options.is_unpaged = true,
        "Ttext" | "Tdata" | "Tbss" => {
            options.addresses.push((given.name.replace('T', "."), address(given, &text()?)?))
        }
        "Ttext-segment" => options.addresses.push(("text-segment".into(), address(given, &text()?)?)),
        "section-start" => {
            let (name, start) =
                given.text()?.split_once('=').ok_or_else(|| given.invalid("expected NAME=ADDRESS"))?;
            options.addresses.push((name.into(), address(given, start)?));
        }
        "fix-cortex-a53-843419" => options.fixes_843419 = true,
        "be8" => options.is_be8 = true,
        "target1-rel" => options.target1 = Some(R_ARM_REL32),
        "target1-abs" => options.target1 = None,
        "target2" => {
            options.target2 =
                given.choice(&[("rel", Some(R_ARM_REL32)), ("abs", Some(R_ARM_ABS32)), ("got-rel", None)])?
        }
        "ctf-variables" | "no-ctf-variables" => options.keeps_ctf_variables = is_on,
        "ctf-share-types" => {
            options.shares_only_duplicated_types =
                given.choice(&[("share-unconflicted", false), ("share-duplicated", true)])?;
        }
        "threads" => options.threads = given.parse::<u8>()?.into(),
        "fatal-warnings" | "no-fatal-warnings" => options.has_fatal_warnings = is_on,
        "demangle" | "no-demangle" => options.keeps_mangled = !is_on,
        "start-group" | "plugin" | "v" => {}
        other => bail!("--{other} is not supported"),
    }
    Ok(())
}

fn build_id(given: &Given) -> Result<Option<BuildId>> {
    Ok(Some(match given.text()? {
        "none" => return Ok(None),
        "" | "fast" | "tree" => BuildId::Fast,
        "sha1" => BuildId::Sha1,
        "md5" => BuildId::Md5,
        other => {
            let pairs =
                other.strip_prefix("0x").filter(|it| it.len() % 2 == 0).map(|it| it.as_bytes().chunks(2));
            let bytes = pairs.and_then(|it| it.map(|pair| ar::number(pair, 16).map(|it| it as u8)).collect());
            BuildId::Given(bytes.ok_or_else(|| given.invalid("expected fast, sha1, md5, 0xHEX or none"))?)
        }
    }))
}

fn keyword(options: &mut Options, given: &Given) -> Result<()> {
    let (word, value) = given.text()?.split_once('=').unwrap_or((given.text()?, ""));
    let (digits, radix) = base::split_radix(value);
    let number = || u64::from_str_radix(digits, radix).map_err(|_| given.invalid("expected a number"));
    let page = || {
        Some(number()?)
            .filter(|it| it.is_power_of_two())
            .ok_or_else(|| given.invalid("expected a power of two"))
    };
    let is_on = !word.starts_with("no");
    match word {
        "now" | "lazy" => options.binds_now = word == "now",
        "relro" | "norelro" => options.omits_relro = !is_on,
        "defs" | "undefs" => options.allows_undefined = Some(word == "undefs"),
        "muldefs" => options.allows_duplicates = true,
        "execstack" | "noexecstack" => options.executable_stack = Some(is_on),
        "text" | "notext" | "textoff" => options.forbids_text_relocations = word == "text",
        "separate-code" | "noseparate-code" => options.separate_code = Some(is_on),
        "pack-relative-relocs" | "nopack-relative-relocs" => options.packs_relative = is_on,
        "nocopyreloc" => options.forbids_copies = true,
        "stack-size" => options.stack_size = Some(number()?),
        "max-page-size" => options.max_page_size = Some(page()?),
        "common-page-size" => options.common_page_size = Some(page()?),
        "origin" => {
            (options.flags, options.flags_1) = (options.flags | DF_ORIGIN, options.flags_1 | DF_1_ORIGIN)
        }
        "nodelete" => options.flags_1 |= DF_1_NODELETE,
        "nodlopen" => options.flags_1 |= DF_1_NOOPEN,
        "nodefaultlib" => options.flags_1 |= DF_1_NODEFLIB,
        "initfirst" => options.flags_1 |= DF_1_INITFIRST,
        "interpose" => options.flags_1 |= DF_1_INTERPOSE,
        "global" => options.flags_1 |= DF_1_GLOBAL,
        "ibt" | "force-bti" => options.forced_features |= 1,
        "shstk" => options.forced_features |= 2,
        "combreloc" | "nomemory-seal" | "nostart-stop-gc" => {}
        _ => bail!("-z {word} is unknown or not supported"),
    }
    Ok(())
}
