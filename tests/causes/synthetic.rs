//! Libraries for all five machines, laid out here so that the tests need no cross compiler.

use crate::{ORDER_ONLY, diff};
use base::{Seeded, Text};
use std::fs;

const FUNCTIONS: usize = 12;
const TEXT: u32 = 0x1000;
const STRINGS: u32 = 0x2ff0;
const GOT: u32 = 0x4000;
const MACHINES: [(&str, u32); 5] = [("X86_64", 64), ("386", 32), ("AARCH64", 64), ("ARM", 32), ("RISCV", 64)];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A function at `at` that loads `number` and the address `string`, calls `callee` and returns.
fn function(machine: &str, at: u32, number: u32, string: u32, callee: u32) -> Vec<u8> {
    let from = |offset: u32, target: u32| target.wrapping_sub(at + offset);
    match machine {
        "X86_64" => [
            &[0xbe][..],
            &words(&[number]),
            &[0x48, 0x8d, 0x3d],
            &words(&[from(12, string)]),
            &[0xe8],
            &words(&[from(17, callee)]),
            &[0xc3],
        ]
        .concat(),
        "386" => {
            let finds_got = [&[0xe8, 0, 0, 0, 0, 0x5b, 0x81, 0xc3][..], &words(&[from(5, GOT)])].concat();
            [
                &finds_got[..],
                &[0xba],
                &words(&[number]),
                &[0x8d, 0x83],
                &words(&[string.wrapping_sub(GOT)]),
                &[0xe8],
                &words(&[from(28, callee)]),
                &[0xc3],
            ]
            .concat()
        }
        "AARCH64" => {
            let pages = (string >> 12) - (at >> 12);
            let page = 0x9000_0000 | (pages & 3) << 29 | (pages >> 2) << 5;
            words(&[
                page,
                0x5280_0001 | number << 5,
                0x9100_0000 | (string & 0xfff) << 10,
                0x9400_0000 | from(12, callee) >> 2 & 0x3ff_ffff,
                0xd65f_03c0,
            ])
        }
        "ARM" => words(&[
            0xe59f_000c,
            0xe3a0_1000 | number,
            0xe08f_0000,
            0xeb00_0000 | from(20, callee) >> 2 & 0xff_ffff,
            0xe12f_ff1e,
            from(16, string),
        ]),
        _ => {
            let split = |offset: u32| (offset.wrapping_add(0x800) & !0xfff, offset << 20);
            let ((high, low), (call_high, call_low)) = (split(from(0, string)), split(from(12, callee)));
            words(&[
                high | 0x517,
                number << 20 | 0x593,
                low | 0x5_0513,
                call_high | 0x97,
                call_low | 0x80e7,
                0x8067,
            ])
        }
    }
}

/// What each function holds, by its number.
#[derive(Clone)]
struct Program {
    numbers: Vec<u32>,
    callees: Vec<usize>,
    strings: Vec<String>,
}

impl Program {
    fn new() -> Self {
        Self {
            numbers: (1..=FUNCTIONS as u32).collect(),
            callees: (0..FUNCTIONS).map(|function| (function + 5) % FUNCTIONS).collect(),
            strings: (0..FUNCTIONS).map(|function| format!("message number {function:02}")).collect(),
        }
    }

    /// Without `has_symbols`, only the first function has a name.
    fn link(&self, (machine, class): (&str, u32), order: &[usize], has_symbols: bool) -> Vec<u8> {
        let size = function(machine, TEXT, 0, STRINGS, TEXT).len() as u32;
        let place = |function: usize| order.iter().position(|&other| other == function).unwrap() as u32;
        let address = |function: usize| TEXT + size * place(function);
        let (mut code, mut strings) = (Text::new(), Text::new());
        for &own in order {
            let string = STRINGS + strings.len() as u32 / 2;
            code.hex_bytes(&function(
                machine,
                address(own),
                self.numbers[own],
                string,
                address(self.callees[own]),
            ));
            strings.hex_bytes(self.strings[own].as_bytes()).hex_byte(0);
        }
        let symbol = |own: usize| {
            format!(
                "  - {{Name: f{own}, Type: STT_FUNC, Binding: STB_GLOBAL, Section: .text, Value: {}, Size: {size}}}\n",
                address(own)
            )
        };
        let symbols: String = (0..if has_symbols { FUNCTIONS } else { 1 }).map(symbol).collect();
        let section = |name: &str, flags: &str, address: u32, content: &Text| {
            format!(
                "  - {{Name: {name}, Type: SHT_PROGBITS, Flags: [SHF_ALLOC{flags}], Address: {address}, Offset: {address}, Content: '{content}'}}\n"
            )
        };
        let description = [
            format!(
                "--- !ELF\nFileHeader: {{Class: ELFCLASS{class}, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_{machine}}}\nSections:\n"
            ),
            section(".text", ", SHF_EXECINSTR", TEXT, &code),
            section(".rodata", "", STRINGS, &strings),
            section(".got.plt", ", SHF_WRITE", GOT, Text::new().hex_bytes(&[0; 8])),
            format!(
                "Symbols:\n{symbols}ProgramHeaders:\n  - {{Type: PT_LOAD, Flags: [PF_R], VAddr: {TEXT}, FirstSec: .text, LastSec: .got.plt}}\n"
            ),
        ];
        yaml::to_bytes(&description.concat()).unwrap()
    }
}

#[test]
fn only_a_planted_change_fails_the_gate() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Seeded::new(1));
    let (first, second) = (folder.path().join("a"), folder.path().join("b"));
    for (machine, has_symbols) in MACHINES.into_iter().flat_map(|machine| [(machine, true), (machine, false)])
    {
        let (program, mut order) = (Program::new(), Vec::from_iter(0..FUNCTIONS));
        fs::write(&first, program.link(machine, &order, has_symbols)).unwrap();
        random.shuffle(&mut order);
        let compare = |file: Vec<u8>| {
            let size = file.len() as u64 + fs::metadata(&first).unwrap().len();
            fs::write(&second, file).unwrap();
            let outcome = diff(&[&ORDER_ONLY, &first, &second]);
            assert_eq!(outcome.total(), size, "{machine:?}");
            outcome
        };
        let clean = compare(program.link(machine, &order, has_symbols));
        assert_eq!((clean.status, clean.kinds()), (0, vec!["link-order"]), "{machine:?} {has_symbols}");

        let victim = if has_symbols { random.below(FUNCTIONS) } else { 0 };
        let other = (victim + 1) % FUNCTIONS;
        type Plant<'a> = &'a dyn Fn(&mut Program);
        let plants: [(&str, Plant); 4] = [
            ("code", &|it| it.numbers[victim] += 64),
            ("code", &|it| it.callees[victim] = other),
            ("code", &|it| it.numbers.swap(victim, other)),
            ("data", &|it| it.strings[victim] = it.strings[victim].replace("number", "nomber")),
        ];
        for (kind, plant) in plants {
            let mut planted = program.clone();
            plant(&mut planted);
            let outcome = compare(planted.link(machine, &order, has_symbols));
            assert!(
                outcome.status == 1 && outcome.kinds().contains(&kind),
                "{machine:?} {has_symbols}: {}",
                outcome.report
            );
            assert!(
                kind == "data" || outcome.names(kind).contains(&&*format!("f{victim}")),
                "{machine:?}: {}",
                outcome.report
            );
        }
        for _ in 0..12 {
            let mut file = program.link(machine, &order, has_symbols);
            let (start, size) = [(TEXT, FUNCTIONS * 18), (STRINGS, FUNCTIONS * 18)][random.below(2)];
            let offset = start as usize + random.below(size);
            file[offset] ^= 1 << random.below(8);
            assert_eq!(compare(file).status, 1, "{machine:?} {has_symbols} at {offset:#x}");
        }
    }
}
