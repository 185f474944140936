//! A file together with the separate files that hold its debug information.

use super::{Dumper, Kind, Options, Subject};
use base::{Context, Output, Result, facts};
use debug::{DebugFile, Part, Storage, dwarf::*, links};
use elf::Elf;
use std::{borrow::Cow, path::Path};

struct Member<'a> {
    path: String,
    file: DebugFile<'a>,
    skeleton: Option<Unit<'a>>,
}

/// The first member is the file itself.
pub struct Family<'a> {
    members: Vec<Member<'a>>,
}

impl<'a> Family<'a> {
    /// Follows links if the options say so, and prints what was found as GNU's tools do.
    pub fn load(
        elf: &'a Elf<'a>,
        path: &Path,
        storage: &'a Storage,
        options: &Options,
        out: &mut Output<'_>,
    ) -> Self {
        let file = DebugFile::new(Cow::Borrowed(elf), storage);
        let mut family =
            Self { members: vec![Member { path: path.display().to_string(), file, skeleton: None }] };
        family.add_split_files(options, out);
        if options.follows_links {
            family.follow(0, path, options, out);
        }
        family.members[1..].reverse();
        family
    }

    fn add_split_files(&mut self, options: &Options, out: &mut Output<'_>) {
        let Member { file, path: own_path, .. } = &self.members[0];
        let shows_links = options.has(Kind::Links);
        // Most files have no skeleton, and these sections are far cheaper to ask for than every unit.
        if !shows_links && !options.follows_links || file.part_index(Part::Addr, false).is_none() {
            return;
        }
        let skeletons =
            Dumper::new(file, options).of_units(false, |unit| unit.split_name(file).map(|name| (name, unit)));
        let mut found = Vec::new();
        for (index, ((directory, name), skeleton)) in skeletons.into_iter().flatten().rev().enumerate() {
            if shows_links {
                out.str(if index == 0 {
                    "The .debug_info section contains link(s) to dwo file(s):\n\n"
                } else {
                    ""
                });
                out.str("  Name:      ").str(name).str("\n  Directory: ").str(if directory.is_empty() {
                    b"<not-found>"
                } else {
                    directory
                });
                if let Some(id) = skeleton.root_attribute(DW_AT_GNU_dwo_id) {
                    let bytes = file.elf.encoding.writer().u64(id.value).data.clone();
                    bytes
                        .iter()
                        .fold(out.str("\n  ID:       "), |text, &byte| text.byte(b' ').hex_byte(byte));
                } else {
                    out.str(if skeleton.header.kind == DW_UT_skeleton {
                        "\n"
                    } else {
                        "\n  ID:        <not specified>\n"
                    });
                }
                out.str("\n\n");
            }
            let path = links::split_path(directory, name);
            match options.follows_links.then(|| links::split_file(path.clone(), file.storage)) {
                Some(Some(file)) => {
                    writeln!(out, "{own_path}: Found separate debug object file: {}\n", path.display());
                    found.push(Member { path: path.display().to_string(), file, skeleton: Some(skeleton) });
                }
                Some(None) => out.warn(format_args!("cannot read the split debug file {}", path.display())),
                None => {}
            }
        }
        self.members.extend(found);
    }

    /// Adds what member `index` links to. Only the first member's debug links are followed, so no loop can form.
    fn follow(&mut self, index: usize, path: &Path, options: &Options, out: &mut Output<'_>) {
        let Member { file, .. } = &self.members[index];
        let (elf, storage) = (file.elf.clone(), file.storage);
        let announce = |found: &Path, out: &mut Output<'_>| {
            if options.has(Kind::Links) {
                writeln!(out, "\n{}: Found separate debug info file: {}", path.display(), found.display());
            }
            found.display().to_string()
        };
        if let Some((found, file)) = links::supplement(&elf, path, storage) {
            self.members[index].file.supplement = Some(Box::new(DebugFile::new(file.elf.clone(), storage)));
            self.members.push(Member { path: announce(&found, out), file, skeleton: None });
        }
        if index > 0 {
            return;
        }
        let linked = links::by_debug_link(&elf, path, storage)
            .map(|(found, file)| (announce(&found, out), found, file));
        let linked = linked.or_else(|| {
            links::by_build_id(&elf, storage).map(|(found, file)| (found.display().to_string(), found, file))
        });
        if let Some((name, found, file)) = linked {
            self.members.push(Member { path: name, file, skeleton: None });
            self.follow(self.members.len() - 1, &found, options, out);
        }
    }

    /// Each member's path, its ELF file and its printer.
    pub fn dumpers<'d>(
        &'d self,
        options: &'d Options,
    ) -> impl Iterator<Item = (&'d str, &'d Elf<'a>, Dumper<'d, 'a>)> {
        self.members.iter().map(move |member| {
            let loaded_from = (self.members.len() > 1).then_some(&*member.path);
            (
                &*member.path,
                &*member.file.elf,
                Dumper {
                    loaded_from,
                    skeleton: member.skeleton.as_ref(),
                    ..Dumper::new(&member.file, options)
                },
            )
        })
    }

    /// Prints every section that the options ask for, of every member, each as one JSON object.
    pub fn dump(&self, options: &Options, out: &mut Output<'_>) {
        for (_, _, dumper) in self.dumpers(options) {
            for index in dumper.wanted() {
                if let Err(error) = out.object(|out| dumper.section(index, out)) {
                    out.error(error);
                }
            }
        }
    }
}

impl<'a> Dumper<'_, 'a> {
    pub(super) fn link(&self, subject: Subject<'a>, out: &mut Output<'_>) -> Result<()> {
        self.heading(subject, out);
        let spaced = |out: &mut Output<'_>, bytes: &[u8]| {
            _ = bytes.iter().fold(&mut **out, |text, &byte| text.byte(b' ').hex_byte(byte)).newline()
        };
        if subject.name == b".gnu_debuglink" {
            let (name, crc) = links::debug_link(&self.file.elf).context("the link is corrupt")?;
            facts!(out, "name": name, "crc": crc);
            out.str("  Separate debug info file: ")
                .str(name)
                .str("\n  CRC value: ")
                .hex_alternate(crc)
                .str("\n\n");
        } else if subject.name == b".gnu_debugaltlink" {
            let (name, id) = links::supplement_link(&self.file.elf).context("the link is corrupt")?;
            facts!(out, "name": name, "build_id": *base::Text::new().hex_bytes(id));
            out.str("  Separate debug info file: ")
                .str(name)
                .str("\n  Build-ID (")
                .hex_alternate(id.len() as u64)
                .str(" bytes):");
            out.str(if self.options.wide || id.len() < 18 { "" } else { "\n" });
            spaced(out, id);
            out.newline();
        } else {
            let mut reader = self.file.reader(subject.data);
            let fields = (|| Some((reader.u16()?, reader.u8()?, reader.c_string()?, reader.uleb()?)))();
            let (version, is_supplement, name, length) = fields.context("the link is corrupt")?;
            facts!(out, "name": name, "is_supplement": is_supplement != 0);
            write!(out, "  Version:      {version}\n  Is Supp:      {is_supplement}\n  Filename:     ");
            out.str(name).str("\n  Checksum Len: ").dec(length).newline();
            if length > 0 {
                reader
                    .rest()
                    .iter()
                    .take(length as usize)
                    .fold(out.str("  Checksum:     "), |text, &byte| text.str("0x").hex(byte).byte(b' '))
                    .newline();
            }
        }
        Ok(())
    }
}
