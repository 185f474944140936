//! The names of DWARF register numbers.

use base::Text;
use elf::*;
use std::sync::OnceLock;

/// Names from register 0 on. `xmm:0-7` is a run, `-` is a gap, and `@N` continues at number N.
const TABLES: [&str; 6] = [
    "eax ecx edx ebx esp ebp esi edi eip eflags - st:0-7 - - xmm:0-7 mm:0-7 fcw fsw mxcsr es cs ss ds fs gs - - \
     tr ldtr @93 k:0-7",
    "rax rdx rcx rbx rsi rdi rbp rsp r:8-15 rip xmm:0-15 st:0-7 mm:0-7 rflags es cs ss ds fs gs - - fs.base \
     gs.base - - tr ldtr mxcsr fcw fsw xmm:16-31 @118 k:0-7 bnd:0-3",
    "x:0-30 sp - elr @46 vg ffr p:0-15 v:0-31 z:0-31",
    "@16 f0 f2 f4 f6 f1 f3 f5 f7 f8 f10 f12 f14 f9 f11 f13 f15 cr:0-15 a:0-15 pswm pswa - - v16 v18 v20 v22 v17 \
     v19 v21 v23 v24 v26 v28 v30 v25 v27 v29 v31",
    "zero ra sp gp tp t:0-2 s:0-1 a:0-7 s:2-11 t:3-6 ft:0-7 fs:0-1 fa:0-7 fs:2-11 ft:8-11 @96 v:0-31 \
     @4097 fflags frm fcsr @4104 vstart vxsat vxrm @4111 vcsr @7200 vl vtype vlenb",
    "$zero $ra $tp $sp $a:0-7 $t:0-8 $r21 $fp $s:0-8 $fa:0-7 $ft:0-15 $fs:0-7",
];

/// `None` is a machine whose registers go by their numbers.
#[derive(Clone, Copy)]
pub struct Registers(Option<usize>);

fn expand(table: &str) -> Vec<Box<str>> {
    let mut names = Vec::new();
    for word in table.split(' ') {
        let number = |digits: &str| digits.parse::<usize>().unwrap_or(0);
        match (
            word.strip_prefix('@'),
            word.split_once(':').and_then(|(stem, run)| Some((stem, run.split_once('-')?))),
        ) {
            (Some(next), _) => names.resize(number(next), "".into()),
            (_, Some((stem, (first, last)))) => {
                names.extend((number(first)..=number(last)).map(|index| format!("{stem}{index}").into()))
            }
            _ => names.push(word.trim_start_matches('-').into()),
        }
    }
    names
}

impl Registers {
    pub fn new(machine: u16) -> Self {
        Self(
            [EM_386, EM_X86_64, EM_AARCH64, EM_S390, EM_RISCV, EM_LOONGARCH]
                .iter()
                .position(|&it| it == family(machine)),
        )
    }

    #[inline]
    fn name(self, register: u64) -> Option<&'static str> {
        static EXPANDED: [OnceLock<Vec<Box<str>>>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        let names = self.0.map(|table| EXPANDED[table].get_or_init(|| expand(TABLES[table])))?;
        names.get(register as usize).map(|name| &**name).filter(|name| !name.is_empty())
    }

    /// `rsp`, or `r7` if it has no name.
    #[inline]
    pub fn short(self, text: &mut Text, register: u64) -> &mut Text {
        match self.name(register) {
            Some(name) => text.str(name),
            None => text.byte(b'r').signed(register as i32),
        }
    }

    /// `r7 (rsp)`, or `r7` if it has no name.
    #[inline]
    pub fn long(self, text: &mut Text, register: u64) -> &mut Text {
        text.byte(b'r').signed(register as i32);
        self.name(register).map(|name| text.str(" (").str(name).byte(b')'));
        text
    }
}
