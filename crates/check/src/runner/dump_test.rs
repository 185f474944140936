//! GNU's `.d` tests: a header says how to assemble, link and dump; patterns say what is printed.

use super::{
    Settings, Status,
    dump_patterns::difference,
    pipeline::{Redirection, Stage},
    process::Sandbox,
};
use crate::{
    is_word, lossy,
    regex::{Dialect, Regex},
    take_while,
};
use base::{Context, Input, Result, Source, bail, typed_text};
use std::{fs, path::Path};

const DUMPERS: [&str; 6] = ["objdump", "readelf", "nm", "size", "addr2line", "strings"];
/// Options whose values are words of a command.
const COMMAND_OPTIONS: [&str; 10] = [
    "source",
    "as",
    "cc",
    "ld",
    "ld_after_inputfiles",
    "objcopy_objects",
    "objcopy_linked_file",
    "objcopy",
    "strip",
    "elfedit",
];

struct Test<'a> {
    source: Source<'a>,
    folder: &'a str,
    stem: &'a str,
    options: Vec<(String, String)>,
    settings: &'a Settings,
}

pub fn run(source: Source<'_>, path: &Path, sandbox: &mut Sandbox<'_>) -> Result<Status> {
    let settings = sandbox.settings;
    let mut options = header(source.text);
    options.extend_from_slice(&settings.dump_options);
    let (folder, stem) = (
        path.parent().unwrap_or(path).to_string_lossy(),
        path.file_stem().unwrap_or_default().to_string_lossy(),
    );
    let test = Test { source, folder: &folder, stem: &stem, options, settings };
    let (mut failure, mut should_fail) = (None, false);
    if let Some(input) = &settings.dump_input {
        failure = test.compare(test.last("dump"), input)?;
    } else {
        should_fail = match test.applicability() {
            Ok(should_fail) => should_fail,
            Err(reason) => {
                writeln!(sandbox.log, "{reason}");
                return Ok(Status::Unsupported);
            }
        };
        if settings.is_dry_run {
            for flags in test.assembler_runs() {
                let (commands, product) = test.build_commands(flags)?;
                for words in commands.iter().chain(&test.dump_command(product)?) {
                    writeln!(sandbox.log, "$ {}", shell_words::join(words));
                }
            }
            return Ok(Status::Skipped);
        }
        fs::create_dir_all(sandbox.folder.join("tmpdir")).context(sandbox.folder.display())?;
        for flags in test.assembler_runs() {
            failure = failure.map_or_else(|| test.attempt(flags, sandbox), |failure| Ok(Some(failure)))?;
        }
    }
    if let Some(failure) = &failure {
        writeln!(sandbox.log, "{failure}");
    }
    Ok(Status::of(failure.is_none(), should_fail))
}

/// The `#key: value` lines before the first pattern.
fn header(text: &[u8]) -> Vec<(String, String)> {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let options = lines.map_while(|line| line.strip_prefix(b"#")).filter_map(|line| {
        let mut line = line.trim_ascii_start();
        let key = lossy(take_while(&mut line, is_word));
        Some((key.into(), lossy(line.trim_ascii_start().strip_prefix(b":")?.trim_ascii()).into()))
    });
    options.collect()
}

impl Test<'_> {
    fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(name, _)| name == key).map(|(_, value)| &**value)
    }

    fn last(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    fn joined(&self, key: &str, separator: &str) -> Option<String> {
        self.last(key).map(|_| self.all(key).collect::<Vec<_>>().join(separator))
    }

    fn dumper(&self) -> Option<&str> {
        self.last("DUMPPROG").or(DUMPERS.into_iter().find(|dumper| self.last(dumper).is_some()))
    }

    /// Whether the test is expected to fail on this target; an error is the reason not to run it.
    fn applicability(&self) -> Result<bool> {
        let verdicts = |key: &str| -> Result<Vec<bool>> {
            self.all(key).flat_map(target_words).map(|word| self.is_target(&word)).collect()
        };
        let (any, has) = (|key| verdicts(key).map(|all| all.contains(&true)), |key| self.last(key).is_some());
        let is_excluded =
            any("skip")? || any("notarget")? || any("anyskip")? || verdicts("alltargets")?.contains(&false);
        if is_excluded || has("target") && !any("target")? || has("noskip") && !any("noskip")? {
            bail!("not for the target {}", self.settings.target);
        }
        if self.dumper().is_none()
            && !["error", "error_output", "warning", "warning_output", "map"].into_iter().any(has)
        {
            bail!("a bare list of patterns: give its text with --input, or its header with --header");
        }
        for (key, value) in &self.options {
            if (COMMAND_OPTIONS.contains(&&**key) || DUMPERS.contains(&&**key)) && value.contains('[') {
                bail!("#{key} calls Tcl: {value}");
            }
        }
        any("xfail")
    }

    /// `word` is a glob of triples or one of GNU's questions, such as `[is_elf_format]`; `!` negates it.
    fn is_target(&self, word: &str) -> Result<bool> {
        let positive = word.trim_start_matches('!');
        let question = positive.trim_matches(['[', ']']);
        let holds = match question {
            _ if self.settings.features.iter().any(|feature| feature == question) => true,
            "is_elf_format"
            | "check_shared_lib_support"
            | "check_pie_support"
            | "check_gc_sections_available"
            | "supports_gnu_osabi"
            | "supports_gnu_unique"
            | "check_relro_support"
            | "check_as_cfi"
            | "uses_elf_em"
            | "supports_dt_relr"
            | "riscv_little_endian"
            | "check_memory_seal_support"
            | "supports_persistent_section"
            | "supports_noinit_section" => true,
            "is_aout_format"
            | "is_pecoff_format"
            | "is_coff_format"
            | "is_xcoff_format"
            | "is_som_format"
            | "is_macho_format"
            | "is_generic"
            | "uses_genelf"
            | "is_bad_symtab"
            | "is_underscore_target" => false,
            "is_elf64" => {
                self.settings.target.split('-').next().is_some_and(|machine| machine.contains("64"))
            }
            _ if positive.starts_with('[') && positive.ends_with(']') && !positive.contains('-') => {
                bail!("the target condition {positive} calls Tcl; --feature makes it true")
            }
            _ => {
                let pattern = positive.replace('.', "\\.").replace('*', ".*").replace('?', ".");
                Regex::new(pattern.as_bytes(), Dialect::Tcl)?
                    .matches_all_of(self.settings.target.as_bytes())?
            }
        };
        Ok(holds == (positive == word))
    }

    /// Splits an option's value into words, in which `$srcdir/$subdir` is the test's folder.
    fn words(&self, value: &str) -> Result<Vec<String>> {
        let mut expanded = String::new();
        let value = value.replace("$srcdir/$subdir", "$testdir");
        let mut parts = value.split('$');
        expanded += parts.next().unwrap_or_default();
        for part in parts {
            let (name, rest) = part.split_at(part.bytes().take_while(|&byte| is_word(byte)).count());
            match (name, self.settings.definitions.iter().rfind(|(known, _)| known == name)) {
                (_, Some((_, defined))) => expanded += defined,
                ("testdir", _) => expanded += &shell_words::quote(self.folder),
                ("srcdir", _) => expanded += &format!("{}/..", shell_words::quote(self.folder)),
                _ => {}
            }
            expanded += rest;
        }
        shell_words::split(&expanded).with_context(|| format!("{}: '{value}'", self.source.name))
    }

    fn flags(&self, key: &str) -> Result<Vec<String>> {
        self.words(&self.joined(key, " ").unwrap_or_default())
    }

    /// The assembler's flags for each run: each `#as` line is a run of its own.
    fn assembler_runs(&self) -> impl Iterator<Item = &str> {
        self.all("as").chain(self.last("as").is_none().then_some(""))
    }

    fn dump_command(&self, product: String) -> Result<Option<Vec<String>>> {
        let Some(dumper) = self.dumper() else { return Ok(None) };
        Ok(Some([vec![dumper.into()], self.flags(dumper)?, vec![product]].concat()))
    }

    /// The commands that make the file to dump, and that file's name.
    fn build_commands(&self, as_flags: &str) -> Result<(Vec<Vec<String>>, String)> {
        let command = |program: &str, flags: Vec<String>, rest: &[&str]| -> Vec<String> {
            [program.into()].into_iter().chain(flags).chain(rest.iter().map(|&word| word.into())).collect()
        };
        let (mut commands, mut objects) = (Vec::new(), Vec::<String>::new());
        let default_source = shell_words::quote(self.stem) + ".s";
        for line in self.all("source").chain(self.last("source").is_none().then_some(&*default_source)) {
            let mut words = self.words(line)?.into_iter();
            let path = Path::new(self.folder).join(words.next().context("#source names no file")?);
            let stem = path.file_stem().unwrap_or_default().display();
            let (mut assembly, mut object) = (path.display().to_string(), format!("tmpdir/{stem}.o"));
            if objects.contains(&object) {
                object = format!("tmpdir/{stem}{}.o", objects.len());
            }
            if path.extension().is_some_and(|extension| extension == "c") {
                let source = std::mem::replace(&mut assembly, format!("tmpdir/{stem}.s"));
                let mut flags = self.flags("cc")?;
                // GNU's driver adds these to all its CTF tests.
                if self.options.iter().any(|(_, value)| value.contains("--ctf")) {
                    flags.extend(["-gctf".into(), "-fPIC".into()]);
                }
                commands.push(command("cc", flags, &["-w", "-S", "-o", &assembly, &source]));
            }
            let flags = self.words(as_flags)?.into_iter().chain(words).collect();
            commands.push(command("as", flags, &["-I", self.folder, "-o", &object, &assembly]));
            if self.last("objcopy_objects").is_some() {
                commands.push(command("objcopy", self.flags("objcopy_objects")?, &[&object]));
            }
            objects.push(object);
        }
        let mut product = objects[0].clone();
        if self.last("ld").is_some() {
            product = "tmpdir/dump".into();
            // The folder comes first, since `-T` searches only those before it.
            let mut link = command("ld", Vec::new(), &["-L", self.folder, "-o", &product]);
            link.extend(self.flags("ld")?);
            link.extend(self.last("map").map(|_| "-Map=tmpdir/dump.map".into()));
            link.extend(objects.into_iter().chain(self.flags("ld_after_inputfiles")?));
            commands.push(link);
        }
        if self.last("objcopy_linked_file").is_some() {
            commands.push(command("objcopy", self.flags("objcopy_linked_file")?, &[&product]));
        }
        if let Some(program) = self.last("PROG") {
            commands.push(command(program, self.flags(program)?, &[&product]));
        }
        Ok((commands, product))
    }

    fn execute(
        &self,
        words: &[String],
        output: Option<&Path>,
        sandbox: &mut Sandbox<'_>,
    ) -> Result<(bool, Vec<u8>)> {
        writeln!(sandbox.log, "$ {}", shell_words::join(words));
        // A missing tool must not count as the error that a test expects.
        self.settings.find_program(&words[0]).with_context(|| format!("cannot find {}", words[0]))?;
        let redirections = output
            .map(|path| Redirection::Output { descriptor: 1, path: path.into(), appends: false })
            .into_iter()
            .collect();
        sandbox.run(&[Stage { redirections, ..Stage::of(words) }])
    }

    /// What went wrong, if anything.
    fn attempt(&self, as_flags: &str, sandbox: &mut Sandbox<'_>) -> Result<Option<String>> {
        let expects_error = self.last("error").or(self.last("error_output")).is_some();
        let (commands, product) = self.build_commands(as_flags)?;
        let (mut messages, mut has_failed) = (Vec::new(), false);
        for words in &commands {
            let (succeeded, printed) = self.execute(words, None, sandbox)?;
            messages.extend(
                printed.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_noise(line)).flatten(),
            );
            has_failed = !succeeded;
            if has_failed {
                break;
            }
        }
        if has_failed != expects_error {
            return Ok(Some(
                if has_failed { "that command failed" } else { "no command failed, as #error expects" }
                    .into(),
            ));
        }
        let kind = if expects_error { "error" } else { "warning" };
        let failure =
            match (self.joined(kind, ""), self.last(&format!("{kind}_output")).or(self.last("stderr"))) {
                (Some(pattern), _) => {
                    let regex = Regex::new(pattern.as_bytes(), Dialect::Tcl)
                        .context(format_args!("{}: #{kind}", self.source.name))?;
                    (!regex.is_match(messages.trim_ascii_end())?)
                        .then(|| format!("the messages do not match #{kind}: {pattern}"))
                }
                (None, Some(file)) => self.compare(Some(file), &messages)?,
                (None, None) => (!messages.is_empty()).then(|| "no #warning expects those messages".into()),
            };
        if failure.is_some() || expects_error {
            return Ok(failure);
        }
        if let Some(file) = self.last("map")
            && let Some(failure) =
                self.compare(Some(file), &Input::open(&sandbox.folder.join("tmpdir/dump.map"))?)?
        {
            return Ok(Some(failure));
        }
        let Some(words) = self.dump_command(product)? else { return Ok(None) };
        let dump = sandbox.folder.join("dump.out");
        if !self.execute(&words, Some(&dump), sandbox)?.0 {
            return Ok(Some("that command failed".into()));
        }
        self.compare(self.last("dump"), &Input::open(&dump)?)
    }

    /// Compares `output` with the patterns in `file`, or else with the test's own.
    fn compare(&self, file: Option<&str>, output: &[u8]) -> Result<Option<String>> {
        let output = typed_text(output);
        let Some(name) = file else { return difference(self.source, &output) };
        difference(
            Source { name, text: &typed_text(&Input::open(&Path::new(self.folder).join(name))?) },
            &output,
        )
    }
}

/// Splits at blanks that are outside brackets.
fn target_words(value: &str) -> Vec<String> {
    let mut depth = 0;
    let words = value.split(|character: char| {
        depth += i64::from(character == '[') - i64::from(character == ']');
        depth == 0 && (character.is_whitespace() || matches!(character, '{' | '}' | '"'))
    });
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Warnings that hand-written assembly draws from a linker, depending on how that was configured.
fn is_noise(line: &[u8]) -> bool {
    let line = lossy(line);
    ["missing .note.GNU-stack", "NOTE: This behaviour is deprecated", "segment with RWX permissions"]
        .iter()
        .any(|warning| line.contains(warning))
}
