//! The inputs that fuzzing starts from: the project's tests, what they build, and any other folders.
#![allow(dead_code, reason = "each family of commands uses its own kinds")]

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Parts the two files of an input.
pub const SEPARATOR: &[u8] = b"\n=second=\n";
const LARGEST: u64 = 128 << 10;

type Seeds = Vec<Vec<u8>>;

pub struct Pool {
    /// A build of elfwright with every command.
    program: PathBuf,
    files: Vec<(PathBuf, Vec<u8>)>,
}

fn has(data: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| data.windows(word.len()).any(|window| window == word.as_bytes()))
}

fn is_binary(data: &[u8]) -> bool {
    data.starts_with(b"\x7fELF") || data.starts_with(b"!<arch>\n")
}

fn joined(first: &[u8], second: &[u8]) -> Vec<u8> {
    [first, SEPARATOR, second].concat()
}

/// Each one alone, and with the next.
fn pairs(files: Seeds) -> Seeds {
    files.windows(2).flat_map(|pair| [pair[0].clone(), joined(&pair[0], &pair[1])]).collect()
}

impl Pool {
    pub fn gather(program: &Path, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let (root, built) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
        let mut tests = Command::new(program);
        tests.arg("test").arg("--work-dir").arg(built.path()).arg(root.join("tests/lit"));
        tests.output().expect("elfwright runs");
        let mut pool = Self { program: program.into(), files: Vec::new() };
        let own = ["tests/lit", "crates/demangle/tests", "crates/isa/tests"].map(|folder| root.join(folder));
        own.into_iter().chain([built.path().into()]).chain(folders).for_each(|folder| pool.add(&folder));
        #[cfg(feature = "diff")]
        pool.add_samples(fs::read(root.join("tests/diff/samples.tar.xz")).unwrap());
        let mut seen = BTreeSet::new();
        pool.files.retain(|(_, data)| !data.is_empty() && seen.insert(data.clone()));
        pool
    }

    fn add(&mut self, path: &Path) {
        let metadata = fs::symlink_metadata(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        if metadata.is_dir() {
            let entries: BTreeSet<_> = fs::read_dir(path).unwrap().map(|it| it.unwrap().path()).collect();
            entries.iter().for_each(|entry| self.add(entry));
        } else if metadata.is_file() && metadata.len() <= LARGEST {
            self.files.push((path.into(), fs::read(path).unwrap()));
        }
    }

    /// The versions of each sample come one after another.
    #[cfg(feature = "diff")]
    fn add_samples(&mut self, archive: Vec<u8>) {
        use formats::{Blob, Opening, Unpacker};
        let opening = Opening { name: b"", unpacker: &Unpacker::new(None), sibling: &|_| None };
        let open = |blob: Blob| (formats::recognise(&blob, b"").unwrap().open)(blob, &opening).unwrap();
        let (archive, start) = (open(open(archive.into()).content(0).unwrap()), self.files.len());
        for (index, member) in archive.members().iter().enumerate() {
            let name = String::from_utf8_lossy(&member.name).into_owned();
            self.files.push((name.into(), archive.content(index).unwrap().to_vec()));
        }
        self.files[start..].sort_by(|first, second| first.0.file_name().cmp(&second.0.file_name()));
    }

    fn select(&self, keeps: impl Fn(&[u8]) -> bool) -> Seeds {
        self.files.iter().map(|(_, data)| data).filter(|data| keeps(data)).cloned().collect()
    }

    fn texts(&self, words: &[&str]) -> Seeds {
        self.select(|data| str::from_utf8(data).is_ok() && has(data, words))
    }

    fn named(&self, ending: &str) -> impl Iterator<Item = &Vec<u8>> + Clone {
        self.files.iter().filter(move |(path, _)| path.to_string_lossy().ends_with(ending)).map(|it| &it.1)
    }

    pub fn binaries(&self) -> Seeds {
        self.select(is_binary)
    }

    pub fn with_dwarf(&self) -> Seeds {
        self.select(|data| is_binary(data) && has(data, &["debug_", ".eh_frame", ".gdb_index"]))
    }

    pub fn with_ctf_or_sframe(&self) -> Seeds {
        self.select(|data| is_binary(data) && has(data, &[".ctf", ".sframe"]))
    }

    /// The decoders' test cases, and what follows the header in each ELF file, which is usually code.
    pub fn code(&self) -> Seeds {
        let cases = self.named("instructions.txt").flat_map(|data| str::from_utf8(data).unwrap().lines());
        let bytes = |digits: &str| -> Vec<u8> {
            (0..digits.len() / 2)
                .filter_map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).ok())
                .collect()
        };
        let starts = self.binaries().into_iter().map(|data| data.into_iter().skip(64).take(512).collect());
        cases
            .filter_map(|line| line.split('|').nth(1))
            .map(bytes)
            .chain(starts)
            .filter(|it| !it.is_empty())
            .collect()
    }

    pub fn names(&self) -> Seeds {
        let words = self.files.iter().flat_map(|(_, data)| data.split(|byte| !byte.is_ascii_graphic()));
        let names: BTreeSet<_> = words.filter(|word| matches!(word, [b'_', b'Z' | b'R', ..])).collect();
        names.into_iter().map(Vec::from).collect()
    }

    /// Each YAML document alone.
    pub fn descriptions(&self) -> Seeds {
        let documents = |text: &Vec<u8>| -> Seeds {
            let parts = str::from_utf8(text).unwrap().split("--- !").skip(1);
            parts.map(|part| format!("--- !{part}").into()).collect()
        };
        self.texts(&["--- !"]).iter().flat_map(documents).collect()
    }

    /// A few directives at a time, and their patterns as the text to match.
    pub fn checks_and_texts(&self) -> Seeds {
        let mut seeds = Vec::new();
        for text in self.texts(&["CHECK"]) {
            let lines = str::from_utf8(&text).unwrap().lines();
            let checks: Vec<_> = lines.filter_map(|line| Some(&line[line.find("CHECK")?..])).collect();
            for group in checks.chunks(12).take(4) {
                let patterns: Vec<_> =
                    group.iter().filter_map(|line| Some(line.split_once(':')?.1)).collect();
                seeds.push(joined(group.join("\n").as_bytes(), patterns.join("\n").as_bytes()));
            }
        }
        seeds
    }

    pub fn scripts(&self) -> Seeds {
        self.texts(&["RUN:"])
    }

    pub fn dump_tests(&self) -> Seeds {
        self.named(".d").cloned().collect()
    }

    pub fn binary_pairs(&self) -> Seeds {
        pairs(self.binaries())
    }

    /// The samples of formats whose names have these endings.
    pub fn samples(&self, endings: &str) -> Seeds {
        let is_sample =
            |path: &Path| ["base", "later", "changed"].iter().any(|version| path.starts_with(version));
        let is_wanted =
            |path: &Path| endings.split(' ').any(|ending| path.to_string_lossy().ends_with(ending));
        pairs(
            self.files
                .iter()
                .filter(|(path, _)| is_sample(path) && is_wanted(path))
                .map(|it| it.1.clone())
                .collect(),
        )
    }

    pub fn text_pairs(&self) -> Seeds {
        let markup = [
            r#"{"a":1,"b":[{"c":"\"","d":null}]}"#,
            r#"<?xml?><a x="1" y='2'><!--c--><b/><![CDATA[d]]></a>"#,
        ];
        let reordered =
            |text: &str| joined(text.as_bytes(), text.replace('x', "z").replace('c', "d").as_bytes());
        [pairs(self.texts(&["CHECK"])), markup.map(reordered).into()].concat()
    }

    pub fn reports(&self) -> Seeds {
        let folder = tempfile::tempdir().unwrap();
        let report = |pair: &[(PathBuf, Vec<u8>)]| {
            fs::write(folder.path().join("a"), &pair[0].1).unwrap();
            fs::write(folder.path().join("b"), &pair[1].1).unwrap();
            let mut diff = Command::new(&self.program);
            diff.args(["diff", "--json=-", "a", "b"]).current_dir(&folder).output().unwrap().stdout
        };
        let reports = self.files.windows(2).step_by(8).map(report);
        reports.filter(|report| (1..=LARGEST).contains(&(report.len() as u64))).collect()
    }

    pub fn linker_scripts(&self) -> Seeds {
        let mut objects = self.named(".o").cycle();
        let scripts = self.texts(&["SECTIONS", "global:", "local:", "GROUP (", "INPUT(", "MEMORY"]);
        scripts.iter().map(|script| joined(script, objects.next().expect("an object"))).collect()
    }
}
