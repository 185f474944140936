//! Builds small archives, and runs comparisons.

use base::Output;
use diff::{Options, Progress, Report};
use std::{fs, path::PathBuf, process::Command};

pub fn compare(name: &str, first: &[u8], second: &[u8]) -> Report {
    diff::compare_bytes(name, [first.to_vec(), second.to_vec()], &Options::default(), &Progress::default())
}

pub fn kinds(report: &Report) -> String {
    report.causes.iter().map(|cause| &*cause.kind).collect::<Vec<_>>().join(" ")
}

pub fn text(report: &Report) -> String {
    let mut out = Output::in_memory();
    report::text::write(report, &Default::default(), Default::default(), &mut out);
    out.into_text().to_string()
}

/// A tar entry, with each of `patches` written over its header.
pub fn tar_entry(name: &str, content: &[u8], patches: &[(usize, &str)]) -> Vec<u8> {
    let (mut entry, size) = (vec![0; 512], format!("{:011o}", content.len()));
    let usual = [
        (0, name),
        (100, "0000644"),
        (124, &size),
        (136, "14000000000"),
        (148, "        0"),
        (257, "ustar\x0000"),
    ];
    for (offset, text) in usual.iter().chain(patches) {
        entry[*offset..][..text.len()].copy_from_slice(text.as_bytes());
    }
    let checksum = format!("{:06o}\0", entry.iter().map(|&byte| u32::from(byte)).sum::<u32>());
    entry[148..155].copy_from_slice(checksum.as_bytes());
    entry.extend(content);
    entry.resize(entry.len().next_multiple_of(512), 0);
    entry
}

pub fn tar(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive: Vec<u8> =
        files.iter().flat_map(|(name, content)| tar_entry(name, content.as_bytes(), &[])).collect();
    archive.resize((archive.len() + 1024).next_multiple_of(10240), 0);
    archive
}

/// A zip archive of stored members, with `gap` before each.
pub fn zip<C: AsRef<[u8]>>(files: &[(&[u8], C)], gap: &[u8]) -> Vec<u8> {
    let words =
        |values: &[usize]| values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect::<Vec<_>>();
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in files.iter().map(|(name, content)| (*name, content.as_ref())) {
        let crc = crc32fast::hash(content) as usize;
        let shared =
            [&[10, 0][..], &words(&[0, 0x21 << 16, crc, content.len(), content.len(), name.len()])].concat();
        archive.extend(gap);
        directory
            .extend([b"PK\x01\x02\x0a\x00", &shared[..], &[0; 10], &words(&[archive.len()]), name].concat());
        archive.extend([b"PK\x03\x04", &shared[..], name, content].concat());
    }
    let end = words(&[0, files.len() * 0x1_0001, directory.len(), archive.len()]);
    [&archive[..], &directory, b"PK\x05\x06", &end, &[0, 0]].concat()
}

/// A gzip stream of uncompressed blocks of this size.
pub fn gzip(content: &[u8], block: usize) -> Vec<u8> {
    let mut stream = b"\x1f\x8b\x08\0\0\0\0\0\0\x03".to_vec();
    for chunk in content.chunks(block) {
        let size = chunk.len() as u16;
        stream.extend([&[0][..], &size.to_le_bytes(), &(!size).to_le_bytes(), chunk].concat());
    }
    [
        &stream[..],
        &[1, 0, 0, 0xff, 0xff],
        &crc32fast::hash(content).to_le_bytes(),
        &(content.len() as u32).to_le_bytes(),
    ]
    .concat()
}

/// A folder in which `diffoscope` is a link to elfwright.
pub struct Place(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Place {
    pub fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_elfwright"), place.path("diffoscope")).unwrap();
        place
    }

    /// With two files, `A` and `B`.
    pub fn with(first: impl AsRef<[u8]>, second: impl AsRef<[u8]>) -> Self {
        let place = Self::new();
        place.write("A", first).write("B", second);
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn shell(&self, script: &str) -> Run {
        let output = Command::new("bash").args(["-c", script]).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), out, errors }
    }

    /// Runs `diffoscope`, checks its status, and returns what it printed.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> String {
        let run = self.shell(&format!("./diffoscope {arguments}"));
        assert_eq!(run.status, status, "{arguments}\n{}{}", run.out, run.errors);
        run.out + &run.errors
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
