//! RPM packages: a lead, a header of signatures, the main header, and a compressed cpio archive.

use crate::{
    Blob, Container, Field, Fields, Format, Opening, Order,
    Role::{self, *},
    Shown, calendar, digest,
    parts::{Content, Parts, plain_member},
    view::{View, clipped},
};
use base::{Endian, Text};
use rayon::prelude::*;
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

pub const FORMAT: Format = Format {
    name: "rpm package",
    recognises: |data, _| data.starts_with(b"\xed\xab\xee\xdb"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const LEAD: usize = 96;
const ENTRY: usize = 16;

/// The names of consecutive tags, from a first one.
const TAG_NAMES: &[(usize, &str)] = &[
    (62, "HEADERSIGNATURES HEADERIMMUTABLE"),
    (100, "HEADERI18NTABLE"),
    (
        1000,
        "NAME VERSION RELEASE EPOCH SUMMARY DESCRIPTION BUILDTIME BUILDHOST INSTALLTIME SIZE DISTRIBUTION VENDOR \
            GIF XPM LICENSE PACKAGER GROUP CHANGELOG SOURCE PATCH URL OS ARCH PREIN POSTIN PREUN POSTUN OLDFILENAMES \
            FILESIZES FILESTATES FILEMODES FILEUIDS FILEGIDS FILERDEVS FILEMTIMES FILEDIGESTS FILELINKTOS FILEFLAGS \
            ROOT FILEUSERNAME FILEGROUPNAME EXCLUDE EXCLUSIVE ICON SOURCERPM FILEVERIFYFLAGS ARCHIVESIZE PROVIDENAME \
            REQUIREFLAGS REQUIRENAME REQUIREVERSION NOSOURCE NOPATCH CONFLICTFLAGS CONFLICTNAME CONFLICTVERSION",
    ),
    (1064, "RPMVERSION TRIGGERSCRIPTS TRIGGERNAME TRIGGERVERSION TRIGGERFLAGS TRIGGERINDEX"),
    (1079, "VERIFYSCRIPT CHANGELOGTIME CHANGELOGNAME CHANGELOGTEXT"),
    (
        1085,
        "PREINPROG POSTINPROG PREUNPROG POSTUNPROG BUILDARCHS OBSOLETENAME VERIFYSCRIPTPROG TRIGGERSCRIPTPROG \
            DOCDIR COOKIE FILEDEVICES FILEINODES FILELANGS PREFIXES",
    ),
    (
        1112,
        "PROVIDEFLAGS PROVIDEVERSION OBSOLETEFLAGS OBSOLETEVERSION DIRINDEXES BASENAMES DIRNAMES ORIGDIRINDEXES \
            ORIGBASENAMES ORIGDIRNAMES OPTFLAGS DISTURL PAYLOADFORMAT PAYLOADCOMPRESSOR PAYLOADFLAGS",
    ),
    (1132, "PLATFORM"),
    (1140, "FILECOLORS FILECLASS CLASSDICT FILEDEPENDSX FILEDEPENDSN DEPENDSDICT SOURCEPKGID"),
    (1151, "PRETRANS POSTTRANS PRETRANSPROG POSTTRANSPROG DISTTAG"),
    (5008, "LONGFILESIZES LONGSIZE FILECAPS FILEDIGESTALGO BUGURL"),
    (5062, "ENCODING"),
    (5092, "PAYLOADDIGEST PAYLOADDIGESTALGO AUTOINSTALLED IDENTITY MODULARITYLABEL PAYLOADDIGESTALT"),
];
const SIGNATURE_NAMES: &[(usize, &str)] = &[
    (62, "HEADERSIGNATURES"),
    (267, "DSA RSA SHA1 LONGSIZE LONGARCHIVESIZE PUBKEYS SHA256 FILESIGNATURES"),
    (278, "OPENPGP"),
    (1000, "SIZE LEMD5_1 PGP LEMD5_2 MD5 GPG PGP5 PAYLOADSIZE RESERVEDSPACE"),
];

struct Tag<'a> {
    name: String,
    /// Where its entry in the index is.
    entry: usize,
    range: Range<usize>,
    numbers: Vec<usize>,
    strings: Vec<&'a [u8]>,
}

/// The tags of the header at `start`, and where it ends.
fn read_header<'a>(
    parts: &mut Parts<'a>,
    start: usize,
    names: &[(usize, &str)],
) -> Option<(Vec<Tag<'a>>, usize)> {
    let view = parts.view();
    parts.at(start);
    view.bytes(start, 4).filter(|magic| *magic == b"\x8e\xad\xe8\x01")?;
    let store = start + ENTRY * (1 + view.number(start + 8, 4)?);
    let view = view.part(0, store + view.number(start + 12, 4)?)?;
    let (mut tags, mut seen) = (Vec::new(), HashSet::new());
    for entry in (start + ENTRY..store).step_by(ENTRY) {
        let [number, kind, offset, count] = [0, 4, 8, 12].map(|at| view.number(entry + at, 4).unwrap_or(0));
        if !seen.insert(number) {
            return parts.refuse(format!("tag {number} is there twice"));
        }
        let known = names.iter().find_map(|(first, names)| names.split(' ').nth(number.checked_sub(*first)?));
        let (mut reader, mut numbers, mut strings) = (view.reader(store + offset)?, Vec::new(), Vec::new());
        match kind {
            2..=5 => {
                numbers =
                    (0..count).map(|_| Some(reader.uint(1 << (kind - 2))? as usize)).collect::<Option<_>>()?
            }
            6 | 8 | 9 => strings = (0..count).map(|_| reader.c_string()).collect::<Option<_>>()?,
            _ => _ = reader.bytes(count as u64)?,
        }
        let range = store + offset..reader.position();
        parts.spend(8 * range.len())?;
        let name = known.map_or_else(|| format!("tag {number}"), String::from);
        tags.push(Tag { name, entry, range, numbers, strings });
    }
    Some((tags, view.data.len()))
}

/// What the headers' sizes and digests are about.
struct Payload<'a> {
    /// From the main header on.
    signed: &'a [u8],
    header: &'a [u8],
    stream: Arc<dyn Container>,
    archive: Blob,
    /// The content of each of the header's files, if the archive has it.
    files: Vec<Option<Blob>>,
    paths: Vec<Vec<u8>>,
}

impl<'a> Payload<'a> {
    fn read(parts: &mut Parts<'a>, header: Range<usize>, tags: &[Tag<'_>]) -> Self {
        let opening = Opening { name: b"", unpacker: parts.unpacker, sibling: &|_| None };
        let stored = parts.blob.slice(header.end..parts.blob.len());
        let opened =
            crate::recognise(&stored, b"").and_then(|format| (format.open)(stored.clone(), &opening).ok());
        let stream = opened
            .filter(|opened| opened.order() == Order::Single)
            .unwrap_or_else(|| crate::uncompressed(stored, b""));
        let archive = stream.content(0).unwrap_or_default();
        let tag = |name: &str| tags.iter().find(|tag| tag.name == name);
        let path = |(index, name): (usize, &&[u8])| {
            let folder = tag("DIRNAMES")?.strings.get(*tag("DIRINDEXES")?.numbers.get(index)?)?;
            parts.spend(folder.len())?;
            Some([*folder, name].concat())
        };
        let names = tag("BASENAMES").map_or(&[][..], |tag| &tag.strings);
        let paths: Vec<_> = names.iter().enumerate().map_while(path).collect();
        let mut contents = HashMap::new();
        let cpio = (crate::cpio::FORMAT.open)(archive.clone(), &opening).ok();
        for (index, member) in cpio.iter().flat_map(|cpio| cpio.members()).enumerate() {
            let name = member.name.strip_prefix(b".").unwrap_or(&member.name);
            let content = cpio.as_ref().and_then(|cpio| cpio.content(index).ok());
            contents.insert(name, content);
        }
        let files = paths.iter().map(|path| contents.remove(&path[..]).flatten()).collect();
        Self {
            signed: &parts.data()[header.start..],
            header: &parts.data()[header],
            stream,
            archive,
            files,
            paths,
        }
    }

    fn file(&self, index: usize) -> Blob {
        self.files.get(index).cloned().flatten().unwrap_or_default()
    }

    /// Makes each file's digest a field, so that only those that differ are checked.
    fn file_digests(&self, tag: &Tag<'_>, parts: &mut Parts<'_>) -> Option<()> {
        for (index, digits) in tag.strings.iter().enumerate() {
            let name = format!("FILEDIGESTS: {}", clipped(self.paths.get(index).map_or(&[], |path| path)));
            parts.spend(name.len() + 2 * size_of::<Field<'_>>())?;
            if !digits.is_empty() {
                parts.claim(name, digits.len(), self.file(index));
            }
            parts.bytes("end of a digest", 1, Derived);
        }
        Some(())
    }

    fn role(&self, is_signature: bool, tag: &Tag<'_>, raw: &[u8]) -> Role {
        let is_digest = |of: &[u8]| {
            Role::derived_if(matches!(tag.strings[..], [digits] if digest::is_hex_of(digits, of)))
        };
        let is_number = |value: usize| Role::derived_if(tag.numbers == [value]);
        match (is_signature, &*tag.name) {
            (true, "SHA1" | "SHA256") => is_digest(self.header),
            (true, "MD5") => Role::derived_if(digest::is_of(raw, self.signed)),
            (true, "SIZE" | "LONGSIZE") => is_number(self.signed.len()),
            (true, "PAYLOADSIZE" | "LONGARCHIVESIZE") => is_number(self.archive.len()),
            (true, "DSA" | "RSA" | "PGP" | "GPG" | "OPENPGP" | "FILESIGNATURES") => Signature,
            (true, "RESERVEDSPACE") => Role::derived_if(raw.iter().all(|&byte| byte == 0)),
            (_, "PAYLOADDIGEST") => is_digest(&self.signed[self.header.len()..]),
            (_, "PAYLOADDIGESTALT") => is_digest(&self.archive),
            (_, "SIZE" | "LONGSIZE") => {
                is_number(self.files.iter().flatten().map(|content| content.len()).sum())
            }
            (_, "FILESIZES" | "LONGFILESIZES") => {
                // A folder has the size that it had on disk.
                let holds = |(size, file): (&usize, &Option<Blob>)| {
                    let actual = file.as_ref().map_or(0, |content| content.len());
                    *size == actual || actual == 0 && *size == 4096
                };
                Role::derived_if(
                    tag.numbers.len() == self.files.len() && tag.numbers.iter().zip(&self.files).all(holds),
                )
            }
            (_, "BUILDTIME" | "FILEMTIMES") => Time,
            (_, "BUILDHOST" | "COOKIE" | "FILEDEVICES") => Host,
            (_, "FILEUSERNAME" | "FILEGROUPNAME") => Owner,
            (_, "FILEMODES") => Permissions,
            (_, "RPMVERSION" | "OPTFLAGS" | "PLATFORM") => Toolchain,
            (_, "PAYLOADCOMPRESSOR" | "PAYLOADFLAGS") => Compression,
            _ => Data,
        }
    }

    fn describe(&self, tag: &Tag<'_>, role: Role) -> Shown {
        let number = |&number: &usize| match role {
            Time => calendar::show(number as i64),
            Permissions => format!("{number:o}"),
            _ => number.to_string(),
        };
        let strings = tag.strings.iter().map(|string| Text::new().printable(string).to_string());
        let mut values: Vec<String> = tag.numbers.iter().map(number).chain(strings).collect();
        if tag.name.starts_with("FILE") && values.len() == self.paths.len() {
            values
                .iter_mut()
                .zip(&self.paths)
                .for_each(|(value, path)| *value = format!("{}: {value}", clipped(path)));
        }
        match values.len() {
            0 => Shown::Bytes,
            1 => Shown::Described(values.concat().into()),
            _ => Shown::Described((values.join("\n") + "\n").into()),
        }
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.endian = Endian::Big;
    parts.record(
        "lead",
        &[("magic", 4, Data), ("version", 2, Data), ("type", 2, Data), ("architecture", 2, Data)],
    );
    parts.padded_text("lead name", 66, Data).bytes("rest of the lead", 20, Data);
    let (signatures, end) = read_header(parts, LEAD, SIGNATURE_NAMES)?;
    let start = end.next_multiple_of(8);
    let (tags, end) = read_header(parts, start, TAG_NAMES)?;
    let (payload, data) = (Payload::read(parts, start..end, &tags), parts.data());
    for (is_signature, start, tags) in [(true, LEAD, signatures), (false, start, tags)] {
        let prefix = if is_signature { "signature " } else { "" };
        parts.at(start).bytes("header magic", 8, Data).bytes("header sizes", 8, Derived);
        let role_of = |tag: &Tag<'_>| payload.role(is_signature, tag, &data[tag.range.clone()]);
        for (tag, role) in tags.iter().zip(tags.par_iter().with_max_len(1).map(role_of).collect::<Vec<_>>()) {
            let raw = &parts.data()[tag.range.clone()];
            // A region's trailer repeats its tag and the size of the index.
            let is_trailer = matches!(&*tag.name, "HEADERSIGNATURES" | "HEADERIMMUTABLE")
                && raw.get(..8) == parts.view().bytes(tag.entry, 8)
                && View::big(raw).number(8, 8) == Some(((ENTRY * tags.len()) << 32).wrapping_neg() + ENTRY);
            let role = if is_trailer { Derived } else { role };
            let kind_role = if role == Signature { Signature } else { Encoded };
            parts.at(tag.entry).bytes(format!("{prefix}{} type", tag.name), 8, kind_role).bytes(
                "tag place",
                8,
                Derived,
            );
            parts.at(tag.range.start);
            if tag.name == "FILEDIGESTS" && !tag.strings.is_empty() {
                payload.file_digests(tag, parts)?;
                continue;
            }
            // A line may repeat its file's path.
            let lines = if tag.name.starts_with("FILE") { &payload.paths[..] } else { &[] };
            parts.spend(lines.iter().map(|path| path.len().min(300)).sum())?;
            let shown = if role == Derived { Shown::Bytes } else { payload.describe(tag, role) };
            parts.add(format!("{prefix}{}", tag.name), raw.len(), role, shown);
        }
    }
    // The payload has been unpacked to check the digests, so its stream's fields become the member's.
    let (mut layout, mark) = (Fields::new(payload.stream.bytes()), parts.mark());
    payload.stream.member_fields(0, &mut layout);
    for field in layout.list {
        parts.at(end + field.range.start).add(
            field.name.into_owned(),
            field.range.len(),
            field.role,
            field.shown,
        );
    }
    parts.member(plain_member(b"payload", payload.archive.len()), Content::Ready(payload.archive), mark)?;
    parts.rest_is_free(end, "unused header bytes")
}
