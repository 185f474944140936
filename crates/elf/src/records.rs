//! The layout of each ELF record.

use crate::{Encoding, Record, constants::*, record::record};
use base::Endian;

record! {
    /// `Elf_Ehdr`. The counts are as stored: [`crate::Elf`] resolves those that overflow into section 0.
    Header {
        magic0: u8, magic1: u8, magic2: u8, magic3: u8, class: u8, data: u8, ident_version: u8, os_abi: u8,
        abi_version: u8, padding0: u8, padding1: u16, padding2: u32,
        kind: u16, machine: u16, version: u32, entry: u64 as u32, phoff: u64 as u32, shoff: u64 as u32,
        flags: u32, ehsize: u16, phentsize: u16, phnum: u16, shentsize: u16, shnum: u16, shstrndx: u16,
    }
}

record! {
    /// `Elf_Shdr`
    Section {
        name: u32, kind: u32, flags: u64 as u32, address: u64 as u32, offset: u64 as u32, size: u64 as u32,
        link: u32, info: u32, align: u64 as u32, entry_size: u64 as u32,
    }
}

record! {
    /// `Elf_Phdr`
    Segment {
        kind: u32, offset: u64 as u32, address: u64 as u32, physical_address: u64 as u32,
        file_size: u64 as u32, memory_size: u64 as u32, flags: u32, align: u64 as u32,
    } wide_order {
        kind: u32, flags: u32, offset: u64, address: u64, physical_address: u64, file_size: u64,
        memory_size: u64, align: u64,
    }
}

record! {
    /// `Elf_Sym`
    Symbol { name: u32, value: u64 as u32, size: u64 as u32, info: u8, other: u8, shndx: u16 }
    wide_order { name: u32, info: u8, other: u8, shndx: u16, value: u64, size: u64 }
}

record! {
    /// `Elf_Rel`. [`crate::Relocation`] takes `info` apart.
    Rel { offset: u64 as u32, info: u64 as u32 }
}

record! {
    /// `Elf_Rela`
    Rela { offset: u64 as u32, info: u64 as u32, addend: i64 as i32 }
}

record! {
    /// `Elf_Dyn`
    Dyn { tag: u64 as u32, value: u64 as u32 }
}

record! {
    /// `Elf_Nhdr`
    NoteHeader { name_size: u32, descriptor_size: u32, kind: u32 }
}

record! {
    /// `Elf_Chdr`
    CompressionHeader { kind: u32, size: u64 as u32, align: u64 as u32 }
    wide_order { kind: u32, reserved: u32, size: u64, align: u64 }
    only_wide { reserved: u32 }
}

record! {
    /// `Elf_Verdef`
    Verdef { version: u16, flags: u16, index: u16, count: u16, hash: u32, aux: u32, next: u32 }
}

record! {
    /// `Elf_Verdaux`
    Verdaux { name: u32, next: u32 }
}

record! {
    /// `Elf_Verneed`
    Verneed { version: u16, count: u16, file: u32, aux: u32, next: u32 }
}

record! {
    /// `Elf_Vernaux`
    Vernaux { hash: u32, flags: u16, index: u16, name: u32, next: u32 }
}

record! {
    /// The start of a `.gnu.hash` section.
    GnuHashHeader { bucket_count: u32, first_symbol: u32, bloom_count: u32, bloom_shift: u32 }
}

record! {
    /// `Elf_Lib`, an entry of a prelinker's or IRIX's library list.
    Library { name: u32, time: u32, checksum: u32, version: u32, flags: u32 }
}

record! {
    /// The content of `.MIPS.abiflags`.
    MipsAbiFlags {
        version: u16, isa_level: u8, isa_revision: u8, gpr_size: u8, cpr1_size: u8, cpr2_size: u8, fp_abi: u8,
        isa_extension: u32, ases: u32, flags1: u32, flags2: u32,
    }
}

impl Header {
    /// A header with its identification, versions and record sizes filled in.
    pub fn new(encoding: Encoding) -> Self {
        let [magic0, magic1, magic2, magic3] = *crate::MAGIC;
        Self {
            magic0,
            magic1,
            magic2,
            magic3,
            class: if encoding.is_64 { ELFCLASS64 } else { ELFCLASS32 },
            data: if encoding.endian == Endian::Big { ELFDATA2MSB } else { ELFDATA2LSB },
            ident_version: EV_CURRENT,
            version: EV_CURRENT.into(),
            ehsize: Self::size(encoding) as u16,
            phentsize: Segment::size(encoding) as u16,
            shentsize: <Section as Record>::size(encoding) as u16,
            ..Self::default()
        }
    }
}

impl Section {
    #[inline]
    pub fn has(&self, flags: u64) -> bool {
        self.flags & flags == flags
    }

    /// The number of bytes that it takes in the file.
    #[inline]
    pub fn file_size(&self) -> u64 {
        if self.kind == SHT_NOBITS { 0 } else { self.size }
    }

    #[inline]
    pub fn contains(&self, address: u64) -> bool {
        address >= self.address && address - self.address < self.size
    }
}

impl Segment {
    /// Whether `section` lies in this segment, as GNU's tools decide it. With `strict`, an empty section at
    /// the very end does not.
    pub fn holds(&self, section: &Section, strict: bool) -> bool {
        let (is_tls, is_loaded) = (section.has(SHF_TLS), section.has(SHF_ALLOC));
        let has_bytes = section.kind != SHT_NOBITS;
        let kind_fits = match self.kind {
            PT_TLS => is_tls,
            PT_PHDR => false,
            PT_LOAD | PT_GNU_RELRO => is_loaded,
            PT_DYNAMIC | PT_GNU_EH_FRAME | PT_GNU_STACK | PT_GNU_SFRAME | 0x6474_e555..=0x6474_f554 => {
                is_loaded && !is_tls
            }
            _ => !is_tls,
        };
        // `.tbss` takes room in the TLS template only.
        let size = if is_tls && !has_bytes && self.kind != PT_TLS { 0 } else { section.size };
        // An empty section at either edge of these belongs to the neighbour.
        let only_inner =
            matches!(self.kind, PT_DYNAMIC | PT_NOTE) && section.size == 0 && self.memory_size != 0;
        let within = |start: u64, base: u64, extent: u64| {
            start.checked_sub(base).is_some_and(|skip| {
                (!strict || skip <= extent.wrapping_sub(1))
                    && skip.checked_add(size).is_some_and(|end| end <= extent)
                    && (!only_inner || (skip > 0 && skip < extent))
            })
        };
        kind_fits
            && (!has_bytes || within(section.offset, self.offset, self.file_size))
            && (!is_loaded || within(section.address, self.address, self.memory_size))
    }
}

impl Symbol {
    pub const fn info(binding: u8, kind: u8) -> u8 {
        binding << 4 | kind & 15
    }

    /// `STT_*`
    #[inline]
    pub fn kind(&self) -> u8 {
        self.info & 15
    }

    /// `STB_*`
    #[inline]
    pub fn binding(&self) -> u8 {
        self.info >> 4
    }

    /// `STV_*`
    #[inline]
    pub fn visibility(&self) -> u8 {
        self.other & 3
    }

    #[inline]
    pub fn is_undefined(&self) -> bool {
        self.shndx == SHN_UNDEF
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::Seeded;

    fn round_trip<T: Record>(sizes: [usize; 2]) {
        for (is_64, endian) in
            [(false, Endian::Little), (false, Endian::Big), (true, Endian::Little), (true, Endian::Big)]
        {
            let encoding = Encoding::new(is_64, endian);
            let bytes = Seeded::new(1).bytes(sizes[usize::from(is_64)]);
            let mut writer = encoding.writer();
            T::decode(&bytes, encoding).unwrap().write(&mut writer, encoding);
            assert_eq!(writer.data, bytes);
            assert!(T::decode(&bytes[1..], encoding).is_none());
            assert_eq!(T::fields(encoding).iter().map(|field| field.1).sum::<usize>(), bytes.len());
        }
    }

    #[test]
    fn records_have_the_sizes_of_the_specification_and_read_back() {
        round_trip::<Header>([52, 64]);
        round_trip::<Section>([40, 64]);
        round_trip::<Segment>([32, 56]);
        round_trip::<Symbol>([16, 24]);
        round_trip::<Rela>([12, 24]);
        round_trip::<Dyn>([8, 16]);
        round_trip::<CompressionHeader>([12, 24]);
        round_trip::<Verdef>([20, 20]);
        round_trip::<Vernaux>([16, 16]);
        round_trip::<MipsAbiFlags>([24, 24]);
    }
}
