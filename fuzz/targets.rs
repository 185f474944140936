//! What is fuzzed: a row for each target, and what must hold for every input.

use crate::seeds::{Pool, SEPARATOR};
use std::{fs, path::Path};

pub struct Target {
    pub name: &'static str,
    /// The input's file name. Its second part is in the file `b`.
    pub file: &'static str,
    /// Each input goes through all of these. A last `< FILE` is standard input.
    pub commands: &'static [&'static str],
    pub seeds: fn(&Pool) -> Vec<Vec<u8>>,
}

const fn target(
    name: &'static str,
    seeds: fn(&Pool) -> Vec<Vec<u8>>,
    commands: &'static [&'static str],
) -> Target {
    Target { name, file: "a", commands, seeds }
}

#[rustfmt::skip]
const FAMILIES: &[&[Target]] = &[
    #[cfg(feature = "readers")]
    &[
        target("readelf", Pool::binaries, &[
            "readelf -a -c -x1 -p2 -R3 -j4 -z --lto-syms a", "readelf -aWDtXC -L -Uescape a", "readelf -a --json a",
        ]),
        target("dwarf", Pool::with_dwarf, &["readelf -w -wLFcgkOTU a", "readelf -wiLRof --json a"]),
        target("ctf-sframe", Pool::with_ctf_or_sframe, &[
            "readelf --ctf=.ctf --sframe a", "readelf --ctf=.ctf --sframe --json a",
        ]),
        target("nm", Pool::binaries, &[
            "nm -alSsC --synthetic --special-syms a", "nm -Dn -fsysv --synthetic a", "nm --size-sort --json a",
        ]),
        target("size", Pool::binaries, &["size -t --common a", "size -Ax --common a", "size -Go --json a"]),
        target("strings", Pool::binaries, &[
            "strings -dtx a", "strings -Uescape -w -n1 < a", "strings -eB -n2 a", "strings -el --json a",
        ]),
        target("addr2line", Pool::with_dwarf, &[
            "addr2line -afiC -e a 0 8 10 24 40 1000 1010 1040 1100 1110 1120 1130 1140 1180 401000 main+4",
            "addr2line -fips -j .text -e a --json 0 4 10 20 40",
        ]),
    ],
    #[cfg(feature = "objdump")]
    &[
        target("objdump", Pool::binaries, &[
            "objdump -xTRsZ a", "objdump -drRlC --inlines --visualize-jumps a", "objdump -DFw --show-all-symbols a",
            "objdump -xd --json a",
        ]),
        target("x86", Pool::code, &[
            "objdump -D -bbinary -mi386:x86-64 a", "objdump -D -bbinary -mi386:x86-64 -Mintel,intel64 a",
            "objdump -D -bbinary -mi386 -Msuffix a", "objdump -D -bbinary -mi8086 -Mintel a",
        ]),
        target("aarch64", Pool::code, &[
            "objdump -D -bbinary -maarch64 a", "objdump -D -bbinary -maarch64 -Mno-aliases --adjust-vma=-64 a",
        ]),
        target("arm", Pool::code, &[
            "objdump -D -bbinary -marm a", "objdump -D -bbinary -marmv7 -Mforce-thumb a",
            "objdump -D -bbinary -marmv8.1-m.main -Mforce-thumb a", "objdump -D -bbinary -miwmmxt -EB a",
        ]),
        target("riscv", Pool::code, &[
            "objdump -D -bbinary -mriscv:rv64 a", "objdump -D -bbinary -mriscv:rv32 -Mno-aliases,numeric a",
        ]),
        target("c++filt", Pool::names, &["c++filt < a", "c++filt -tpir < a"]),
    ],
    #[cfg(feature = "capstone")]
    &[target("capstone", Pool::code, &[
        "objdump -D -bbinary -mm68k a", "objdump -D -bbinary -mmips:isa64 a", "objdump -D -bbinary -msh a",
        "objdump -D -bbinary -mpowerpc:common64 a", "objdump -D -bbinary -ms390:64-bit a",
        "objdump -D -bbinary -msparc:v9 a",
    ])],
    #[cfg(feature = "testing")]
    &[
        target("llvm-readobj", Pool::binaries, &[
            "llvm-readobj -aAC --sd --sr --st --dt --dyn-relocations --needed-libs --hash-table --gnu-hash-table \
             --sframe -z -x1 -p2 --bb-addr-map --pretty-pgo-analysis-map --cg-profile --dependent-libraries \
             --elf-linker-options --stackmap a",
            "llvm-readobj -a --expand-relocs --bb-addr-map --elf-output-style=JSON a",
        ]),
        target("obj2yaml", Pool::binaries, &["obj2yaml a", "obj2yaml --exact a"]),
        target("yaml2obj", Pool::descriptions, &["yaml2obj --max-size=1000000 -DTYPE=1 a"]),
        target("FileCheck", Pool::checks_and_texts, &[
            "FileCheck -vv --input-file=b a",
            "FileCheck --match-full-lines --strict-whitespace --ignore-case --enable-var-scope -D#N=1 --input-file=b a",
        ]),
        target("test", Pool::scripts, &["test --dry-run --junit=out a"]),
        Target { file: "a.d", ..target("dump-test", Pool::dump_tests, &[
            "test --dry-run a.d", "test --dry-run --input=b a.d",
        ]) },
    ],
    #[cfg(feature = "diff")]
    &[
        target("diff-elf", Pool::binary_pairs, COMPARISON),
        target("diff-archives", |pool| pool.samples("gnu.tar pax.tar zip .a cpio initramfs rpm 7z apk"), COMPARISON),
        target("diff-images", |pool| pool.samples("squashfs ext2 ext4 fat iso img"), COMPARISON),
        target("diff-manifests", |pool| pool.samples("manifests.tar oci.tar pkg.tar gem conda jar whl"), COMPARISON),
        target("diff-contents", |pool| pool.samples("mo dtb pyc png exe macho sqlite class dex xml arsc wasm p7b pgp"), COMPARISON),
        Target { file: "a.br", ..target("diff-streams", |pool| pool.samples("gz xz zst bz2 lz4 lz lzma br"), &[
            "diff --text=- a.br b",
        ]) },
        target("diff-texts", Pool::text_pairs, COMPARISON),
        target("stored-report", Pool::reports, &[
            "diff --load-existing-diff=a --text=- --html=- --json=- --markdown=- --restructured-text=-",
        ]),
    ],
    #[cfg(feature = "linker")]
    &[
        target("ld", Pool::binary_pairs, &[
            "ld -shared --eh-frame-hdr --build-id --allow-multiple-definition -o out a b",
            "ld -e0 --gc-sections --whole-archive -M -o out a", "ld -pie -e0 -zpack-relative-relocs -o out a",
            "ld -r --allow-multiple-definition -o out a b", "ld -r --gc-sections -u_start -o out a",
            "ld -e0 --unresolved-symbols=ignore-all --fix-cortex-a53-843419 --be8 --compress-debug-sections=zlib --cref -o out a b",
        ]),
        target("ld-script", Pool::linker_scripts, &[
            "ld -T a -M --print-memory-usage --unresolved-symbols=ignore-all -o out b", "ld -shared --version-script a -o out b", "ld -shared -o out b a",
        ]),
    ],
];

#[cfg(feature = "diff")]
const COMPARISON: &[&str] = &["diff --exclude-directory-metadata=yes --all --text=- --html=- --json=- a b"];

pub fn all() -> impl Iterator<Item = &'static Target> {
    FAMILIES.iter().copied().flatten()
}

/// An input's two files. Without a separator the second is the first with one bit changed, so that
/// a comparison meets the same damage on both sides.
fn parts(input: &[u8]) -> [Vec<u8>; 2] {
    if let Some(end) = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR) {
        return [input[..end].into(), input[end + SEPARATOR.len()..].into()];
    }
    let mut twin = input.to_vec();
    if !twin.is_empty() {
        twin[base::Seeded::new(input.len() as u64).below(input.len())] ^= 1;
    }
    [input.into(), twin]
}

impl Target {
    /// Writes `input` into `folder` and has `run` run each command there, given its words and standard
    /// input. `run` fails on a crash, and otherwise tells whether the status was 0.
    pub fn exercise(&self, input: &[u8], folder: &Path, run: impl Fn(&[&str], &Path) -> bool) {
        let [first, second] = parts(input);
        for (name, content) in [(self.file, &first), ("b", &second)] {
            // Some file systems flush a file that is truncated and written again.
            let _ = fs::remove_file(folder.join(name));
            fs::write(folder.join(name), content).expect("a writable folder");
        }
        for command in self.commands {
            let (words, stdin) = command.split_once(" < ").unwrap_or((command, "/dev/null"));
            let succeeded = run(&words.split(' ').collect::<Vec<_>>(), &folder.join(stdin));
            if self.name.starts_with("diff") {
                assert_eq!(succeeded, first == second, "only equal files may be reported as equal");
            }
        }
    }
}
