//! `-W`, `--ctf` and `--sframe`, which print what readelf does.

use crate::request::File;
use base::{Context, Output, Result};
use debug::Storage;
use dump::dwarf::Family;

pub fn dwarf(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let (storage, options) = (Storage::default(), &file.request.dwarf);
    let family = Family::load(file.original, file.object.path, &storage, options, out);
    out.list("dwarf", |out| family.dump(options, out));
    Ok(())
}

fn section(file: &File<'_>, name: &Option<Vec<u8>>) -> Result<usize> {
    let name = name.as_deref().unwrap_or_default();
    Ok(file
        .elf
        .section_named(name)
        .with_context(|| format!("there is no section '{}'", String::from_utf8_lossy(name)))?
        .0)
}

pub fn ctf(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let index = section(file, &file.request.ctf)?;
    let heading = format!(
        "Contents of CTF section {}:\n",
        String::from_utf8_lossy(file.elf.section_name(&file.elf.sections[index]))
    );
    out.named_object("ctf", |out| {
        dump::ctf::dump(file.original, index, &file.request.ctf_options, &heading, out)
    })
}

pub fn sframe(file: &File<'_>, out: &mut Output<'_>) -> Result<()> {
    let (elf, section) = (file.elf, &file.elf.sections[section(file, &file.request.sframe)?]);
    out.named_object("sframe", |out| {
        dump::sframe::dump(elf.section_name(section), elf.section_data(section)?, section.address, out)
    })
}
