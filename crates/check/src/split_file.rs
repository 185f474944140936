//! `split-file`: several files kept in one, each after a line such as `#--- name`.

use base::{Context, Replacements, Result, Source};
use std::{
    collections::HashSet,
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Component, Path},
};

/// Writes each part under `folder`. With `keeps_line_numbers`, blank lines stand in for the text before it.
pub fn split_file(source: Source<'_>, folder: &Path, keeps_line_numbers: bool) -> Result<()> {
    let mut parts: Vec<(&Path, usize, Vec<u8>)> = Vec::new();
    let (mut names, mut offset) = (HashSet::new(), 0);
    for (index, line) in source.text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let after_comment = line.strip_prefix(b"//").or(line.get(1..)).unwrap_or_default();
        if let Some(name) = after_comment.strip_prefix(b"--- ") {
            let name = Path::new(OsStr::from_bytes(name.trim_ascii()));
            let stays_inside =
                name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            if name.file_name().is_none() || !stays_inside {
                return Err(source.error_at(offset, "a part needs a name inside the output folder"));
            }
            if !names.insert(name) {
                return Err(
                    source.error_at(offset, format_args!("a second part is named '{}'", name.display()))
                );
            }
            parts.push((name, if keeps_line_numbers { index + 1 } else { 0 }, Vec::new()));
        } else if let Some((_, _, content)) = parts.last_mut() {
            content.extend_from_slice(line);
        }
        offset += line.len();
    }
    parts.first().with_context(|| format!("{}: no line such as '#--- name' begins a part", source.name))?;
    // A test often reuses the name of an earlier output file.
    if folder.is_file() {
        fs::remove_file(folder).context(folder.display())?;
    }
    let mut files = Replacements::default();
    for (name, blank_lines, content) in parts {
        let path = folder.join(name);
        files.add_folder(path.parent().unwrap_or(folder))?;
        files.add(&path, &[vec![b'\n'; blank_lines], content].concat())?;
    }
    files.commit()
}
