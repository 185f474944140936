//! Runs the examples of the README and the manual, in a folder that holds the files that they name.
//!
//! An `sh` block must succeed, and a `console` block must print what it shows. A `yaml` block must build, and a
//! `json` block must load as a report. `<!-- not run: REASON -->` on the line before a block leaves it out.
#![cfg(all(
    target_os = "linux",
    feature = "diff",
    feature = "objdump",
    feature = "testing",
    feature = "linker"
))]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Example {
    place: String,
    language: String,
    text: String,
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        docs.filter(|path| path.extension().is_some_and(|suffix| suffix == "md")).collect();
    pages.sort();
    pages.push(Path::new(ROOT).join("README.md"));
    pages
}

fn examples(page: &Path) -> Vec<Example> {
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut previous, mut examples) = (text.lines().zip(1..), "", Vec::new());
    while let Some((line, number)) = lines.next() {
        let place = format!("{}:{number}", page.display());
        assert!(
            !line.starts_with("    elfwright") && !line.starts_with("    $ "),
            "{place}: fence this example"
        );
        if let Some(language) = line.strip_prefix("```") {
            let body =
                lines.by_ref().take_while(|(line, _)| *line != "```").flat_map(|(line, _)| [line, "\n"]);
            let example = Example { place, language: language.into(), text: body.collect() };
            examples.extend((!previous.starts_with("<!-- not run: ")).then_some(example));
        }
        previous = line;
    }
    examples
}

/// Returns whether the script succeeded, and its output and errors.
fn shell(folder: &Path, script: &str) -> (bool, String) {
    let programs = Path::new(env!("CARGO_BIN_EXE_elfwright")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-ec", &format!("exec 2>&1 </dev/null\n{script}")])
        .current_dir(folder)
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .envs([("HOME", folder), ("SOURCES", &Path::new(ROOT).join("examples/source"))])
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stdout).into())
}

fn run(folder: &Path, Example { place, language, text }: &Example) {
    let with_file = |name: &str, script: &str| {
        fs::write(folder.join(name), text).unwrap();
        shell(folder, script)
    };
    let (succeeded, output) = match &**language {
        "sh" => shell(folder, text),
        "yaml" if text.contains("RUN:") => with_file("example.yaml", "elfwright test example.yaml"),
        "yaml" => with_file("example.yaml", "elfwright yaml2obj example.yaml -o example.o"),
        "json" => with_file("example.json", "elfwright diff --load-existing-diff example.json || [ $? = 1 ]"),
        "console" => {
            let (commands, shown): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with("$ "));
            let script: String =
                commands.iter().map(|command| format!("{} || true\n", &command[2..])).collect();
            let output = shell(folder, &script).1;
            (output.lines().eq(shown), output)
        }
        "text" => return,
        other => panic!("{place}: no way to run a block of '{other}'"),
    };
    assert!(succeeded, "{place}:\n{output}");
}

#[test]
fn every_example_works() {
    let folder = tempfile::tempdir().unwrap();
    let (is_ready, output) = shell(folder.path(), include_str!("files.sh"));
    assert!(is_ready, "{output}");
    let all: Vec<Example> = pages().iter().flat_map(|page| examples(page)).collect();
    assert!(all.len() > pages().len() / 2);
    all.iter().for_each(|example| run(folder.path(), example));
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept =
            heading.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_'));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == fragment)
            };
            assert!(target.exists() && (fragment.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}
