//! Tables that give each constant its value, its name, and its spellings in GNU's and LLVM's tools.

use crate::constants::*;

/// One row of a table.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub value: u64,
    /// As in C and in YAML, such as `SHT_GNU_verdef`.
    pub name: &'static str,
    /// The only machine on which it has this meaning, or 0.
    pub machine: u16,
    /// Among flags, the field that `value` is one choice for. It equals `value` for a plain flag.
    pub mask: u64,
    /// `None` is the name without the table's prefix, and `""` means that GNU's tools do not know it.
    pub gnu: Option<&'static str>,
    /// `None` is the name, and `""` means that LLVM's tools do not know it.
    pub llvm: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Names {
    pub prefix: &'static str,
    pub rows: &'static [Name],
}

/// The machine whose ABI `machine` shares: some have a second or an older number.
pub fn family(machine: u16) -> u16 {
    match machine {
        EM_MIPS_RS3_LE => EM_MIPS,
        EM_SPARC32PLUS | EM_SPARCV9 => EM_SPARC,
        EM_IAMCU => EM_386,
        180 | 181 => EM_X86_64,
        0xa390 => EM_S390,
        _ => machine,
    }
}

impl Names {
    /// The rows that hold on `machine`, with its own first.
    pub fn for_machine(&self, machine: u16) -> impl Iterator<Item = &'static Name> + Clone + use<> {
        let own =
            move |row: &&Name| row.machine != 0 && (row.machine == machine || row.machine == family(machine));
        self.rows.iter().filter(own).chain(self.rows.iter().filter(|row| row.machine == 0))
    }

    fn with_value(&self, value: u64, machine: u16) -> impl Iterator<Item = &'static Name> + use<> {
        // Most rows come before those of single machines, and no machine redefines so small a number.
        let plain =
            self.rows.get(value as usize).filter(|row| value < 10 && row.value == value && row.machine == 0);
        plain.into_iter().chain(self.for_machine(machine).filter(move |row| row.value == value))
    }

    pub fn name(&self, value: impl Into<u64>, machine: u16) -> Option<&'static str> {
        self.with_value(value.into(), machine).next().map(|row| row.name)
    }

    /// What GNU's tools print.
    pub fn gnu(&self, value: impl Into<u64>, machine: u16) -> Option<&'static str> {
        self.with_value(value.into(), machine).find_map(|row| self.gnu_spelling(row))
    }

    /// What LLVM's tools print.
    pub fn llvm(&self, value: impl Into<u64>, machine: u16) -> Option<&'static str> {
        self.with_value(value.into(), machine).find_map(Name::llvm_spelling)
    }

    pub fn gnu_spelling(&self, row: &Name) -> Option<&'static str> {
        let spelling = row.gnu.unwrap_or_else(|| row.name.strip_prefix(self.prefix).unwrap_or(row.name));
        (!spelling.is_empty()).then_some(spelling)
    }

    /// The row called `name` on `machine`.
    pub fn find(&self, name: &str, machine: u16) -> Option<&'static Name> {
        self.for_machine(machine).find(|row| row.name == name)
    }

    /// The rows whose flag or field value is set in `flags`.
    pub fn set_in(&self, flags: u64, machine: u16) -> impl Iterator<Item = &'static Name> + use<> {
        self.for_machine(machine).filter(move |row| row.mask != 0 && flags & row.mask == row.value)
    }
}

impl Name {
    pub fn llvm_spelling(&self) -> Option<&'static str> {
        Some(self.llvm.unwrap_or(self.name)).filter(|spelling| !spelling.is_empty())
    }
}

/// Declares constants and their table. A row is `NAME = value`, then any of `on MACHINE`, `mask M`,
/// `gnu "spelling"` and `llvm "spelling"`, in that order.
#[macro_export]
macro_rules! constants {
    ($(#[$meta:meta])* $table:ident: $integer:ty, $prefix:literal;
     $($name:ident = $value:literal $(on $machine:ident)? $(mask $mask:literal)? $(gnu $gnu:literal)? $(llvm $llvm:literal)?;)*) => {
        $(#[allow(non_upper_case_globals)] pub const $name: $integer = $value;)*

        $(#[$meta])*
        pub static $table: $crate::Names = $crate::Names {
            prefix: $prefix,
            rows: &[$($crate::Name {
                value: $name as u64,
                name: stringify!($name),
                machine: $crate::constants!(@first $($machine,)? 0),
                mask: $crate::constants!(@first $($mask,)? $name as u64),
                gnu: $crate::constants!(@first $(Some($gnu),)? None),
                llvm: $crate::constants!(@first $(Some($llvm),)? None),
            }),*],
        };
    };
    (@first $first:expr $(, $rest:expr)?) => { $first };
}
