//! What the inputs say of themselves: GNU properties, Arm attributes and the need for an executable stack.

use crate::{Link, Machine, object::Object, synthetic::Table};
use base::{Result, bail};
use elf::{
    attributes::{self, Attribute},
    *,
};
use std::collections::BTreeMap;

const TAG_CPU_ARCH: u64 = 6;
const TAG_CPU_ARCH_PROFILE: u64 = 7;
const TAG_VFP_ARGS: u64 = 28;
const TAG_FP_NUMBER_MODEL: u64 = 23;
const TAG_ALIGN_PRESERVED: u64 = 25;
const X86_FEATURES: u32 = 0xc000_0002;
const AARCH64_FEATURES: u32 = 0xc000_0000;

fn contents<'a>(file: &Object<'a>, name: &[u8]) -> Option<&'a [u8]> {
    file.notes(name).next().map(|index| file.data(index))
}

impl<'a> Link<'a> {
    pub fn objects(&self) -> impl Iterator<Item = &Object<'a>> + Clone {
        self.files[..self.files.len() - 1].iter().filter(|file| file.is_linked())
    }

    pub fn merge_attributes(&mut self) -> Result<()> {
        let asks = |file: &Object<'_>| {
            file.notes(b".note.GNU-stack").any(|index| file.elf.sections[index].has(SHF_EXECINSTR))
        };
        self.tables.has_executable_stack =
            self.options.executable_stack.unwrap_or_else(|| self.objects().any(asks));
        if self.target.machine == Machine::Arm {
            self.merge_arm_attributes()
        } else {
            self.merge_properties()
        }
    }

    /// A property's number says how it merges: some bits must be in every input, and some in any.
    fn merge_properties(&mut self) -> Result<()> {
        let encoding = self.target.encoding;
        let features = if self.target.machine == Machine::X86_64 { X86_FEATURES } else { AARCH64_FEATURES };
        let lists = self.map_files(|_, file| {
            let notes = Notes::new(contents(file, b".note.gnu.property").unwrap_or_default(), 8, encoding);
            let all = notes.flatten().flat_map(|note| properties(note.descriptor, encoding));
            Ok(all
                .filter_map(|it| Some((it.kind, encoding.reader(it.data?).u32()?)))
                .collect::<BTreeMap<_, _>>())
        })?;
        let mut seen = BTreeMap::<u32, (u32, u32, usize)>::from([(features, (!0, 0, 0))]);
        for (kind, bits) in lists.into_iter().flatten() {
            let (every, any, count) = *seen.entry(kind).or_insert((!0, 0, 0));
            seen.insert(kind, (every & bits, any | bits, count + 1));
        }
        let (mut list, total) = (encoding.writer(), self.objects().count().max(1));
        for (kind, (every, any, count)) in seen {
            let mut bits = match kind {
                0xb000_0000..=0xb000_7fff | 0xc000_0000..=0xc000_7fff if count == total => every,
                0xb000_8000..=0xb000_ffff | 0xc000_8000..=0xc000_ffff => any,
                0xc001_0000..=0xc001_7fff if count == total => any,
                _ => 0,
            };
            if kind == features {
                bits |= self.options.forced_features;
                self.target.has_landing_pads = bits & 1 != 0;
            }
            if bits != 0 {
                list.u32(kind).u32(4).u32(bits).align(8);
            }
        }
        if !list.data.is_empty() {
            self.set_contents(Table::Properties, self.gnu_note(NT_GNU_PROPERTY_TYPE_0, &list.data));
        }
        Ok(())
    }

    pub fn gnu_note(&self, kind: u32, descriptor: &[u8]) -> Vec<u8> {
        let mut note = self.target.encoding.writer();
        note.u32(4).u32(descriptor.len() as u32).u32(kind).c_string(b"GNU").bytes(descriptor).align(4);
        note.data
    }

    /// The output needs the most that any input needs, and preserves the least.
    fn merge_arm_attributes(&mut self) -> Result<()> {
        let endian = self.target.encoding.endian;
        let mut merged = BTreeMap::<u64, Attribute<'a>>::new();
        let mut convention = None;
        for file in self.objects() {
            let Some(data) = contents(file, b".ARM.attributes") else { continue };
            let own: BTreeMap<_, _> =
                attributes::of_file(data, endian, "aeabi").map(|it| (it.tag, it)).collect();
            let number = |tag| own.get(&tag).and_then(|it| it.number).unwrap_or(0);
            if number(TAG_FP_NUMBER_MODEL) != 0 && number(TAG_VFP_ARGS) != 3 {
                let (first, by): (u64, &Object<'_>) = *convention.get_or_insert((number(TAG_VFP_ARGS), file));
                if first != number(TAG_VFP_ARGS) {
                    bail!(
                        "{} and {} pass floating-point arguments in different registers",
                        by.source.describe(),
                        file.source.describe()
                    );
                }
            }
            // Armv6-M is numbered after Armv7, and can do less.
            let rank = |it: &Attribute<'_>| match (it.tag, it.number.unwrap_or(0) as i64) {
                (TAG_CPU_ARCH, number @ (11 | 12)) => number + 60,
                (TAG_ALIGN_PRESERVED, number) => number.wrapping_neg(),
                (TAG_VFP_ARGS, 3) => -1,
                (_, number) => number.saturating_mul(10),
            };
            let is_newer = own.get(&TAG_CPU_ARCH).map(rank) > merged.get(&TAG_CPU_ARCH).map(rank);
            for (&tag, new) in &own {
                let old = merged.entry(tag).or_insert(*new);
                if rank(new) > rank(old) || (is_newer && new.string.is_some()) {
                    *old = *new;
                }
            }
        }
        let number = |tag| merged.get(&tag).and_then(|it| it.number).unwrap_or(0);
        self.target.arm.set_architecture(number(TAG_CPU_ARCH), number(TAG_CPU_ARCH_PROFILE));
        let float = if number(TAG_VFP_ARGS) == 1 { EF_ARM_VFP_FLOAT } else { EF_ARM_SOFT_FLOAT };
        self.tables.header_flags =
            EF_ARM_EABI_VER5 | float | if self.options.is_be8 { EF_ARM_BE8 } else { 0 };
        let (mut list, mut section) = (base::Writer::new(endian), base::Writer::new(endian));
        for attribute in merged.values() {
            list.uleb(attribute.tag);
            attribute.number.map(|number| list.uleb(number));
            attribute.string.map(|string| list.c_string(string));
        }
        if let size @ 1.. = list.position() as u32 {
            section
                .u8(b'A')
                .u32(size + 15)
                .c_string(b"aeabi")
                .u8(attributes::TAG_FILE)
                .u32(size + 5)
                .bytes(&list.data);
            self.set_contents(Table::Attributes, section.data);
        }
        Ok(())
    }
}
