//! `-Map`: where each section and global symbol went.

use crate::{Link, object::SectionId};
use base::{Result, Text};
use std::io::Write;

impl Link<'_> {
    pub fn write_map(&self) -> Result<()> {
        let Some(path) = &self.options.map else { return Ok(()) };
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
        if path == "-" {
            Ok(std::io::stdout().write_all(map.as_bytes())?)
        } else {
            base::replace_file(path, map.as_bytes())
        }
    }
}
