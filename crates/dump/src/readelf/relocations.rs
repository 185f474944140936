//! `-r`

use super::{BATCH, NamePrinter, View};
use base::{Output, Text, facts, row};
use elf::*;
use std::borrow::Cow;

/// The symbols that a relocation table refers to.
struct Targets<'a> {
    table: SymbolTable<'a>,
    is_dynamic: bool,
}

impl<'a> View<'a> {
    /// Every relocation section.
    pub fn relocations(&self, out: &mut Output<'_>) {
        let is_table = |it: &Section| matches!(it.kind, SHT_REL | SHT_RELA | SHT_RELR) && it.size != 0;
        let tables: Vec<_> =
            (0..self.elf.sections.len()).filter(|&index| is_table(&self.elf.sections[index])).collect();
        out.list("relocation_tables", |out| {
            // Many small tables are spread over the cores as wholes, and a few large ones by their rows.
            let batch = if tables.len() < 64 { usize::MAX >> 1 } else { 256 };
            out.in_batches(tables.len(), batch, |some, out| {
                tables[some].iter().for_each(|&index| self.relocation_section(index, out))
            });
        });
        if !tables.is_empty() {
            return;
        }
        let dynamic = self.dynamic_entries();
        if [DT_RELSZ, DT_RELASZ, DT_RELRSZ, DT_PLTRELSZ].iter().any(|&tag| dynamic.get(tag).unwrap_or(0) != 0)
        {
            self.absent(out, "There are no static relocations in {}.");
            out.str("To see the dynamic relocations add --use-dynamic to the command line.\n");
        } else {
            self.absent(out, "There are no relocations in {}.");
        }
    }

    /// The `SHT_REL`, `SHT_RELA` or `SHT_RELR` table in section `index`.
    pub fn relocation_section(&self, index: usize, out: &mut Output<'_>) {
        let (elf, section) = (self.elf, &self.elf.sections[index]);
        let words = match section.kind {
            SHT_RELR => 1,
            SHT_REL => 2,
            _ => 3,
        };
        let count = section.size / (words * elf.encoding.word_size() as u64);
        match self.linked_as {
            Some(path) => write!(out, "\nIn linked file '{path}' relocation section "),
            None => _ = out.str("\nRelocation section "),
        }
        if elf.section_names.0.is_empty() {
            out.dec(section.name);
        } else {
            self.append_title(out.byte(b'\''), section);
            out.byte(b'\'');
        }
        out.str(" at offset ")
            .hex_alternate(section.offset)
            .str(" contains ")
            .dec(count)
            .str(if count == 1 { " entry" } else { " entries" });
        let data = elf.section_data(section).map_err(|error| out.warn(error));
        out.object(|out| {
            facts!(out, "section": self.section_name(section), "offset": section.offset);
            if section.kind == SHT_RELR {
                return self.packed_relocations(Table::new(data.unwrap_or_default(), elf.encoding), out);
            }
            out.str(":\n");
            let link = elf.section(section.link).filter(|_| section.link != 0);
            let table = match link.map(|it| it.kind) {
                None => Ok(SymbolTable::default()),
                Some(SHT_SYMTAB | SHT_DYNSYM) => elf.symbol_table(section.link as usize),
                Some(_) => Err(base::error!("{}: its link is not a symbol table", elf.describe(section))),
            };
            if let (Ok(data), Ok(table)) = (data, table.map_err(|error| out.warn(error))) {
                let targets = Targets { table, is_dynamic: link.is_some_and(|it| it.kind == SHT_DYNSYM) };
                self.relocation_rows(elf.relocations_in(data, section.kind == SHT_RELA), &targets, out);
            }
        });
    }

    /// The tables that the dynamic section names.
    pub fn loaded_relocations(&self, out: &mut Output<'_>) {
        let (dynamic, mut found) = (self.dynamic_entries(), false);
        let targets = Targets { table: self.dynamic_symbols(), is_dynamic: true };
        let tables = [
            ("REL", DT_REL, DT_RELSZ),
            ("RELA", DT_RELA, DT_RELASZ),
            ("RELR", DT_RELR, DT_RELRSZ),
            ("PLT", DT_JMPREL, DT_PLTRELSZ),
        ];
        out.begin("relocation_tables", "[");
        for (name, address_tag, size_tag) in tables {
            let Some(size) = dynamic.get(size_tag).filter(|&size| size != 0) else { continue };
            let address = dynamic.get(address_tag).unwrap_or(0);
            found = true;
            write!(out, "\n'{name}' relocation section at offset ");
            out.hex_alternate(address).str(" contains ").dec(size).str(" bytes:\n");
            let has_addends =
                address_tag == DT_RELA || address_tag == DT_JMPREL && dynamic.get(DT_PLTREL) == Some(DT_RELA);
            out.object(|out| {
                facts!(out, "dynamic": name, "address": address);
                match self.elf.dynamic_table(&dynamic, address_tag, size_tag) {
                    None => out.warn(format_args!(
                        "the {name} relocations at address {address:#x} are not in the file"
                    )),
                    Some(_) if address_tag == DT_RELR => {}
                    Some(data) => {
                        self.relocation_rows(self.elf.relocations_in(data, has_addends), &targets, out)
                    }
                }
            });
        }
        out.end("]");
        if !found {
            self.absent(out, "There are no dynamic relocations in {}.");
        }
    }

    fn relocation_rows(&self, relocations: Relocations<'_>, targets: &Targets<'a>, out: &mut Output<'_>) {
        out.str(match (self.is_64(), self.style.wide) {
            (false, true) => " Offset     Info    Type                Sym. Value  Symbol's Name",
            (false, false) => " Offset     Info    Type            Sym.Value  Sym. Name",
            (true, true) => {
                "    Offset             Info             Type               Symbol's Value  Symbol's Name"
            }
            (true, false) => "  Offset          Info           Type           Sym. Value    Sym. Name",
        });
        out.str(if relocations.has_addends { " + Addend\n" } else { "\n" });
        let types = relocation_names(self.elf.machine());
        out.list("relocations", |out| {
            out.in_batches(relocations.len(), BATCH, |rows, out| {
                let mut names = self.name_printer();
                for relocation in relocations.slice(rows).iter() {
                    out.object(|out| self.relocation_row(relocation, types, targets, &mut names, out));
                    out.checkpoint();
                }
            });
        });
    }

    #[inline]
    fn relocation_type(&self, text: &mut Text, name: Option<&str>, kind: u32, wide: bool) {
        let start = text.len();
        match name {
            Some(name) if wide => text.left(name, 22),
            Some(name) => text.left(&name[..name.len().min(17)], 17),
            None => text.str("unrecognized: ").hex(kind).pad_since(start, 21),
        };
    }

    #[inline]
    fn relocation_row(
        &self,
        relocation: Relocation,
        types: &RelocationNames,
        targets: &Targets<'a>,
        names: &mut NamePrinter,
        out: &mut Output<'_>,
    ) {
        let (is_64, machine) = (self.is_64(), self.elf.machine());
        let kind =
            if matches!(machine, EM_MIPS | EM_SPARCV9) { relocation.kind & 0xff } else { relocation.kind };
        let digits = if is_64 && !self.style.wide { 12 } else { self.digits() };
        facts!(out, "offset": relocation.offset, "type": types.gnu(kind), "type_number": relocation.kind,
            "symbol_index": relocation.symbol, "addend": relocation.addend);
        out.hex_zero(relocation.offset, digits)
            .str("  ")
            .hex_zero(relocation.info(self.elf.encoding), digits)
            .byte(b' ');
        self.relocation_type(out, types.gnu(kind), kind, self.style.wide);
        if relocation.symbol == 0 {
            if let Some(addend) = relocation.addend {
                out.spaces(if is_64 { 20 } else { 12 })
                    .str(if addend < 0 { "-" } else { "" })
                    .hex(addend.unsigned_abs());
            }
        } else if let Some(symbol) = targets.table.get(relocation.symbol as usize) {
            self.relocation_symbol(relocation.symbol as usize, &symbol, targets, names, out);
            if let Some(addend) = relocation.addend {
                out.str(if addend < 0 { b" - " } else { b" + " }).hex(addend.unsigned_abs());
            }
        } else {
            out.warn(format_args!(
                "the relocation of {:#x} names symbol {}, which does not exist",
                relocation.offset, relocation.symbol
            ));
        }
        if machine == EM_SPARCV9 && kind == relocations::sparc::R_SPARC_OLO10 {
            out.str(" + ").hex(i64::from(relocation.kind as i32 >> 8) as u64);
        }
        out.newline();
        if is_64 && machine == EM_MIPS {
            for (label, kind) in
                [("Type2: ", relocation.kind >> 8 & 0xff), ("Type3: ", relocation.kind >> 16 & 0xff)]
            {
                self.relocation_type(out.spaces(20).str(label), types.gnu(kind), kind, false);
                out.newline();
            }
        }
    }

    #[inline]
    fn relocation_symbol(
        &self,
        index: usize,
        symbol: &Symbol,
        targets: &Targets<'a>,
        names: &mut NamePrinter,
        out: &mut Output<'_>,
    ) {
        let name: Cow<'_, [u8]> = match (symbol.name, symbol.kind()) {
            (0, STT_SECTION) => {
                let section = targets.table.section_of(index, symbol);
                match section.and_then(|it| self.elf.section(it)).map(|it| self.short_name(it)) {
                    Some(name) => name.into(),
                    None => self
                        .special_index(symbol.shndx, section)
                        .unwrap_or_default()
                        .as_bytes()
                        .to_vec()
                        .into(),
                }
            }
            (0, _) => b"<null>".into(),
            _ => targets.table.name(symbol).into(),
        };
        let suffix = if targets.is_dynamic { self.version_suffix(index, symbol, &name) } else { None };
        if out.is_json() {
            facts!(out, "symbol_value": symbol.value, "version": suffix.map(|it| it.version));
            return names.state(out, "symbol", &name);
        }
        out.byte(b' ');
        if symbol.kind() == STT_GNU_IFUNC {
            // The value is that of the resolver, so the column shows a call of it.
            let width = if self.is_64() { 14 } else { 8 };
            let columns = names.print(out, if symbol.name == 0 { b"??" } else { &name }, width);
            suffix.map(|suffix| suffix.append(out));
            out.str("()").spaces((width + 1).saturating_sub(columns).max(1));
        } else {
            out.hex_zero(symbol.value, self.digits()).spaces(if self.is_64() { 1 } else { 3 });
        }
        names.print(out, &name, 22);
        suffix.filter(|_| symbol.name != 0).map(|suffix| suffix.append(out));
    }

    fn packed_relocations(&self, table: Table<'_, Word>, out: &mut Output<'_>) {
        let (digits, count) = (self.digits(), relr_addresses(table).count());
        let verb = if table.len() == 1 { "relocates" } else { "relocate" };
        writeln!(out, " which {verb} {count} location{}:", if count == 1 { "" } else { "s" });
        out.str(if self.is_64() {
            "Index: Entry            Address           Symbolic Address\n"
        } else {
            "Index: Entry    Address   Symbolic Address\n"
        });
        let symbols = self.elf.symbols(SHT_SYMTAB).unwrap_or_default();
        let is_place =
            |symbol: &Symbol| symbol.value != 0 && !matches!(symbols.name(symbol), [] | [b'$', ..]);
        let mut places: Vec<_> = symbols.iter().filter(is_place).collect();
        places.sort_unstable_by_key(|symbol| {
            (symbol.value, symbol.binding() == STB_LOCAL, symbols.name(symbol))
        });
        places.dedup_by_key(|symbol| symbol.value);
        let (mut names, mut last_entry, mut section) = (self.name_printer(), None, None::<&Section>);
        out.begin("relocations", "[");
        for (entry, address) in relr_addresses(table) {
            if last_entry.replace(entry) == Some(entry) {
                out.spaces(8 + digits);
            } else {
                out.dec_zero(entry as u64, 4)
                    .str(":  ")
                    .hex_zero(table.get(entry).unwrap_or_default().value, digits)
                    .byte(b' ');
            }
            out.hex_zero(address, digits).spaces(2);
            let symbol = places[..places.partition_point(|it| it.value <= address)]
                .last()
                .map(|it| (symbols.name(it), it.value));
            section = section
                .filter(|it| it.contains(address) && !it.has(SHF_TLS))
                .or_else(|| self.elf.sections.iter().find(|it| it.contains(address)));
            let nearest = section
                .map(|it| (self.section_name(it), it.address))
                .map(|section| symbol.filter(|it| it.1 >= section.1).unwrap_or(section));
            let (name, start) = nearest.unwrap_or((b"<no sym>", address));
            row!(out, "offset": address, "place": name, "place_offset": address - start);
            names.print(out, name, 38);
            if address != start {
                out.str(" + 0x").hex(address - start);
            }
            out.newline();
            out.checkpoint();
        }
        out.end("]");
    }
}
