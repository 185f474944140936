//! Pointers that lead elsewhere, in stripped libraries where only other pointers show where things begin.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use crate::{ORDER_ONLY, compiled::built, diff};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

/// Three modules made by `source`, linked in two orders.
fn reordered(source: impl Fn(usize) -> String) -> (TempDir, PathBuf, PathBuf) {
    let script = "cc -O2 -fPIC -fno-toplevel-reorder -c m?.c
        cc -shared -s -nostdlib -o a m0.o m1.o m2.o; cc -shared -s -nostdlib -o b m2.o m0.o m1.o";
    let (folder, first, second) = built(&[0, 1, 2].map(|n| (format!("m{n}.c"), source(n))), script);
    let clean = diff(&[&ORDER_ONLY, &first, &second]);
    assert_eq!(clean.status, 0, "{}", clean.report);
    (folder, first, second)
}

/// Gives each relative relocation the target of each other one.
fn assert_no_pointer_can_change((_folder, first, second): (TempDir, PathBuf, PathBuf)) {
    let original = fs::read(&second).unwrap();
    let (_, &table) = elf::Elf::parse(&original).unwrap().section_named(".rela.dyn").unwrap();
    let addends: Vec<usize> =
        (table.offset as usize..).step_by(24).take(table.size as usize / 24).map(|row| row + 16).collect();
    assert!(addends.len() >= 6);
    for (&to, &from) in addends.iter().flat_map(|to| addends.iter().map(move |from| (to, from))) {
        let mut planted = original.clone();
        planted.copy_within(from..from + 8, to);
        fs::write(&second, &planted).unwrap();
        assert_eq!(
            diff(&[&ORDER_ONLY, &first, &second]).status,
            i32::from(planted != original),
            "{to:#x} from {from:#x}"
        );
    }
}

#[test]
fn a_pointer_to_the_next_string_is_not_the_end_of_one() {
    assert_no_pointer_can_change(reordered(|n| {
        format!("const char *names{n}[] = {{\"own of {n}\", \"shared by {}\", \"last of {n}\"}};", n / 2)
    }));
}

#[test]
fn a_pointer_to_other_zeros_is_a_change() {
    assert_no_pointer_can_change(reordered(|n| {
        format!(
            "static const int sparse[] = {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, {n} + 2, 3}}, dense[] = {{{n} + 1, 2, 3, 4}};
            const int *tables{n}[] = {{dense, sparse}};"
        )
    }));
}

#[test]
fn a_store_to_another_nameless_variable_is_a_change() {
    let (_folder, first, second) = reordered(|n| {
        format!(
            "static volatile long before, buffer[8 + {n}], once, after;
            long get{n}(int x) {{ return before + buffer[x] + after; }}
            void set{n}(void) {{ once = 0x51515{n}; }}"
        )
    });
    let original = fs::read(&second).unwrap();
    let field = original.windows(4).position(|word| word == 0x515150u32.to_le_bytes()).unwrap() - 4;
    for step in [-48, -32, -16, -8, 8] {
        let mut planted = original.clone();
        let distance = i32::from_le_bytes(*original[field..].first_chunk().unwrap()) + step;
        planted[field..field + 4].copy_from_slice(&distance.to_le_bytes());
        fs::write(&second, planted).unwrap();
        assert_eq!(diff(&[&ORDER_ONLY, &first, &second]).status, 1, "{step}");
    }
}

#[test]
fn a_pointer_far_outside_its_array_has_moved_with_it() {
    reordered(|n| {
        format!(
            "static const long table[] = {{{n} + 1, 2, 3, 4, 5, 6}};
            long last{n}(long x, long y) {{
                const long *far; __asm__(\"lea %P1-20000(%%rip), %0\" : \"=r\"(far) : \"X\"(table));
                return far[x] + table[y];
            }}"
        )
    });
}
