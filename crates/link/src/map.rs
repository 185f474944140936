//! Reports on the link: `-Map`, `--cref` and `--print-memory-usage`.

use crate::{Link, object::SectionId};
use base::{Result, Text};
use std::io::Write;

impl Link<'_> {
    pub fn write_map(&self) -> Result<()> {
        let mut text = if self.options.map.is_some() { self.map() } else { Text::new() };
        if self.options.lists_references {
            self.list_references(&mut text);
        }
        match self.options.map.as_ref().filter(|path| *path != "-") {
            Some(path) => base::replace_file(path, text.as_bytes()),
            None => Ok(std::io::stdout().write_all(text.as_bytes())?),
        }
    }

    /// Where each section and global symbol went.
    fn map(&self) -> Text {
        let mut symbols: Vec<(SectionId, _, _)> =
            self.symbols.all.iter().filter_map(|it| Some((it.home()?.0, it.value, it.name))).collect();
        symbols.sort_unstable();
        let mut map = Text::new();
        map.right("Address", 16).right("Load address", 17).right("Size", 11).str(" Output, input, symbol\n");
        for output in self.layout.emitted() {
            let shift = output.load_address.wrapping_sub(output.header.address);
            let mut row = |address: u64, size: Option<u64>, depth: usize, name: &[u8]| {
                map.hex_right(address, 16).hex_right(address.wrapping_add(shift), 17);
                _ = if let Some(size) = size { map.hex_right(size, 11) } else { map.spaces(11) };
                map.spaces(1 + 2 * depth).printable(name).newline();
            };
            row(output.header.address, Some(output.header.size), 0, output.name);
            for (&id, section) in
                output.inputs.iter().map(|id| (id, self.section(*id))).filter(|it| it.1.size > 0)
            {
                let file = self.files[id.file as usize].source.describe();
                row(
                    section.address,
                    Some(section.size),
                    1,
                    &[file.as_bytes(), b":(", section.name, b")"].concat(),
                );
                let own =
                    symbols[symbols.partition_point(|it| it.0 < id)..].iter().take_while(|it| it.0 == id);
                own.for_each(|symbol| row(symbol.1, None, 2, self.readable(symbol.2).as_bytes()));
            }
        }
        map
    }

    /// Each symbol's files, of which those that define it come first.
    fn list_references(&self, text: &mut Text) {
        let mut rows = Vec::new();
        for (number, file) in self.files.iter().enumerate().filter(|it| it.1.is_live) {
            let used = file.globals().zip(&file.ids).filter(|it| self.symbols[*it.1].is_referenced);
            rows.extend(
                used.map(|((_, symbol), &id)| (self.symbols[id].name, symbol.is_undefined(), number)),
            );
        }
        rows.sort_unstable();
        text.str(format!("\nCross Reference Table\n\n{:50}File\n", "Symbol"));
        for files in rows.chunk_by(|a, b| a.0 == b.0) {
            let mut name = self.readable(files[0].0);
            for row in files {
                text.printable(format!(
                    "{:49} {}",
                    std::mem::take(&mut name),
                    self.files[row.2].source.describe()
                ))
                .newline();
            }
        }
    }

    /// `usage` has the bytes that are used of each region, and its length.
    pub fn print_memory_usage(&self, usage: impl Iterator<Item = (u64, u64)>) -> Result<()> {
        let size = |bytes: u64| {
            let power = (bytes.trailing_zeros() / 10).min(3);
            if power == 0 || bytes == 0 {
                format!("{bytes} B")
            } else {
                format!("{} {}", bytes >> (10 * power), ["KB", "MB", "GB"][power as usize - 1])
            }
        };
        if self.options.prints_memory_usage {
            let mut out = std::io::stdout().lock();
            writeln!(out, "Memory region         Used Size  Region Size  %age Used")?;
            for (region, (used, length)) in self.script.regions.iter().zip(usage) {
                let share = 100.0 * used as f64 / length.max(1) as f64;
                writeln!(out, "{:>16}: {:>13}{:>13}{share:10.2}%", region.name, size(used), size(length))?;
            }
        }
        Ok(())
    }
}
