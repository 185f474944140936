//! The proof that the linker took a weak function from another object.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use crate::{ORDER_ONLY, Outcome, compiled::one_source, diff};
use std::{fs, path::Path};

/// Compiles the source at two levels, and links the objects in both orders.
fn script(compile: &str, link: &str) -> String {
    format!(
        "cc -O0 -ffunction-sections {compile} -DNAME=slow -c x.c -o slow.o; cc -O2 -ffunction-sections {compile} -DNAME=fast -c x.c -o fast.o
        ar rc in.a slow.o fast.o
        cc -Wl,--gc-sections -o a slow.o fast.o {link}; cc -Wl,--gc-sections -o b fast.o slow.o {link}"
    )
}

fn with_inputs(first: &Path, second: &Path) -> Outcome {
    diff(&[&ORDER_ONLY, &"--inputs", &first.with_file_name("in.a"), &first, &second])
}

#[test]
fn a_weak_function_is_a_copy_only_with_both_objects() {
    let source =
        "__attribute__((weak)) int shared(int x) { return x * 3 + 1; } int NAME(int x) { return shared(x); }
        __attribute__((weak, alias(\"shared\"))) int shared_too(int);";
    let (folder, first, second) = one_source(source, &script("-fPIC", "-shared"));
    assert_eq!(diff(&[&first, &second]).names("weak-code"), ["shared", "shared_too"]);
    assert!(
        diff(&[&"--inputs", &folder.path().join("slow.o"), &first, &second]).kinds().contains(&"weak-code")
    );
    let proven = with_inputs(&first, &second);
    assert_eq!((proven.status, proven.names("weak-copy")), (0, vec!["shared", "shared_too"]));
}

#[test]
fn a_hidden_weak_function_is_proved_without_its_name() {
    let source = "__attribute__((weak, visibility(\"hidden\"))) int shared(int x) { return x * 3 + 1; }
        int NAME(int x) { return shared(x); }";
    let (_folder, first, second) = one_source(source, &script("-fPIC", "-shared -s"));
    assert!(diff(&[&first, &second]).kinds().contains(&"code"));
    let proven = with_inputs(&first, &second);
    assert_eq!((proven.status, proven.names("weak-copy").len()), (0, 1), "{}", proven.report);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_weak_variable_of_its_size_proves_no_function() {
    let source = "__attribute__((weak, visibility(\"hidden\"))) char guard[6];
        __attribute__((noinline, optimize(\"O2\"))) static int NAME(void) { return 0x51515151; }
        __attribute__((weak)) char *get(void) { return guard; }
        #define JOINED(name) use_##name
        #define USE(name) JOINED(name)
        int (*USE(NAME))(void) = NAME;";
    let (_folder, first, second) = one_source(source, &script("-fPIC -fcf-protection=none", "-shared -s"));
    assert_eq!(with_inputs(&first, &second).status, 0);
    let mut planted = fs::read(&second).unwrap();
    let number = planted.windows(4).position(|word| word == [0x51; 4]).unwrap();
    planted[number] = 0x52;
    fs::write(&second, planted).unwrap();
    assert!(with_inputs(&first, &second).kinds().contains(&"code"));
}

#[test]
fn a_copy_may_use_a_variable_that_the_program_copies_from_a_library() {
    let source = "#include <stdio.h>
        __attribute__((weak)) int main(int count, char **words) { return fputs(words[count - 1], stdout) + 1; }";
    let (_folder, first, second) = one_source(source, &script("-fno-pic", "-no-pie"));
    let proven = with_inputs(&first, &second);
    assert_eq!((proven.status, proven.names("weak-copy")), (0, vec!["main"]), "{}", proven.report);
}

#[test]
fn the_addresses_in_a_copys_debug_information_are_its_objects() {
    let source = "int other(int); __attribute__((weak)) int shared(int x) { return other(x * 3) + 1; }
        int NAME(int x) { return shared(x); }";
    let (_folder, first, second) = one_source(source, &script("-fPIC -g", "-shared"));
    let clean = with_inputs(&first, &second);
    assert_eq!(clean.status, 0, "{}", clean.report);
    let original = fs::read(&second).unwrap();
    let file = elf::Elf::parse(&original).unwrap();
    let symbols = file.symbols(elf::SHT_SYMTAB).unwrap();
    let shared = symbols.iter().find(|symbol| symbols.name(symbol) == b"shared").unwrap();
    let (_, info) = file.section_named(".debug_info").unwrap();
    let is_within = |&at: &usize| {
        (shared.value..shared.value + shared.size)
            .contains(&u64::from_le_bytes(*original[at..].first_chunk().unwrap()))
    };
    let fields: Vec<usize> =
        (info.offset as usize..(info.offset + info.size) as usize).filter(is_within).collect();
    assert!(fields.len() >= 2);
    for at in fields {
        let mut planted = original.clone();
        planted[at] ^= 1;
        fs::write(&second, planted).unwrap();
        assert_eq!(with_inputs(&first, &second).status, 1, "at {at:#x}");
    }
}

#[test]
#[cfg(feature = "linker")]
fn stripped_thumb_code_has_the_bounds_of_its_inputs() {
    let object = |name: &str, shared: &str| {
        let description = format!(
            "--- !ELF
FileHeader: {{Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_ARM, Flags: [EF_ARM_EABI_VER5]}}
Sections:
  - {{Name: .text.own, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], AddressAlign: 2, Content: 10b50721fff7feff10bd}}
  - {{Name: .text.shared, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], AddressAlign: 2, Content: {shared}}}
  - {{Name: .rel.text.own, Type: SHT_REL, Info: .text.own, Relocations: [{{Offset: 4, Symbol: shared, Type: R_ARM_THM_CALL}}]}}
Symbols:
  - {{Name: {name}, Type: STT_FUNC, Binding: STB_GLOBAL, Section: .text.own, Value: 1, Size: 10}}
  - {{Name: shared, Type: STT_FUNC, Binding: STB_WEAK, Other: [STV_HIDDEN], Section: .text.shared, Value: 1, Size: {}}}",
            shared.len() / 2
        );
        yaml::to_bytes(&description).unwrap()
    };
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    // Both work out (1 + r1) * r1, with other registers saved.
    fs::write(path("one.o"), object("one", "10b501204018484310bd")).unwrap();
    fs::write(path("two.o"), object("two", "30b50120081800bf484330bd")).unwrap();
    for (output, objects) in [("a", ["one.o", "two.o"]), ("b", ["two.o", "one.o"])] {
        let mut linker = std::process::Command::new(env!("CARGO_BIN_EXE_elfwright"));
        linker
            .current_dir(&folder)
            .args(["ld", "-shared", "-s", "--gc-sections", "-o", output])
            .args(objects);
        assert!(linker.status().unwrap().success());
    }
    let proven = diff(&[
        &ORDER_ONLY,
        &"--inputs",
        &path("one.o"),
        &"--inputs",
        &path("two.o"),
        &path("a"),
        &path("b"),
    ]);
    assert_eq!((proven.status, proven.names("weak-copy").len()), (0, 1), "{}", proven.report);
}
