//! Begins a comparison at two paths, and ends it with a report.

use crate::{
    Both, Class, Kind, Metadata, Node, Options, Progress, Report, both, content,
    equal::{blobs_are_equal, files_are_equal},
    explain::explain,
    folder::Folder,
    members,
    report::Finding,
    shown,
    walk::{Spot, Walk},
};
use base::{Context, Input, Result};
use formats::{Blob, Directory, FileKind, Member, manifest::Manifest};
use std::{fs, io::ErrorKind, os::unix::ffi::OsStrExt, path::Path, sync::Arc};

/// Compares two files or folders. An error means that one of them cannot be read at all.
pub fn compare(paths: Both<&Path>, options: &Options, progress: &Progress) -> Result<Report> {
    let walk = Walk::new(options, progress);
    let members = describe(paths, options)?;
    walk.catalog.read_named_inputs(&options.linker_inputs)?;
    options
        .debug_folders
        .iter()
        .try_for_each(|folder| fs::read_dir(folder).map(drop).context(folder.display()))?;
    let kinds = members.each_ref().map(|member| member.as_ref().map(|member| member.stat.kind));
    let all_are = |wanted: &[FileKind]| kinds.iter().flatten().all(|kind| wanted.contains(kind));
    let are_folders = all_are(&[FileKind::Directory]);
    let with_metadata =
        options.metadata == Metadata::All || (options.metadata == Metadata::Auto && are_folders);
    let mut root = if are_folders {
        let folders = both(|side| {
            if kinds[side].is_some() {
                Directory::walk(paths[side])
            } else {
                Directory::of_names(paths[side], Vec::new())
            }
        });
        folders.iter().flat_map(|folder| &folder.errors).for_each(|error| walk.report_error(error.clone()));
        members::compare_on_disk(&walk, paths, &share(folders, options), with_metadata)
    } else if all_are(&[FileKind::File, FileKind::Fifo]) {
        compare_files(&walk, paths, &members)?
    } else {
        members::compare_special(members.each_ref().map(Option::as_ref))
    };
    if !are_folders {
        root.step = Some(shown(paths[0].file_name().unwrap_or_default().as_bytes()).into());
    }
    match &members {
        [Some(first), Some(second)] if with_metadata => {
            members::compare_root_metadata(options, [first, second], &mut root)
        }
        [None, _] => root.findings.push(Finding::new(Kind::Added, "file{s} added", 0)),
        [_, None] => root.findings.push(Finding::new(Kind::Removed, "file{s} removed", 0)),
        _ => {}
    }
    root.sources = paths.map(|path| shown(path.as_os_str().as_bytes()));
    Ok(finish(walk, root))
}

/// Compares two versions of a file that are in memory.
pub fn compare_bytes(name: &str, sides: Both<Vec<u8>>, options: &Options, progress: &Progress) -> Report {
    let walk = Walk::new(options, progress);
    let spot = Spot { names: [name, name].map(|name| name.as_bytes().into()), ..Spot::default() };
    let mut root = compare_blobs(&walk, spot, sides.map(Blob::from));
    (root.sources, root.step) = (["a", "b"].map(|side| format!("{side}/{name}")), Some(name.into()));
    finish(walk, root)
}

fn finish(walk: Walk<'_>, mut root: Node) -> Report {
    let derived_build_ids = content::compare_leaves(&walk, &mut root);
    let (causes, ledger) = explain(&mut root, walk.options, &derived_build_ids);
    let mut errors = walk.errors.into_inner().unwrap_or_default();
    errors.extend(walk.unpacker.trouble().cloned());
    errors.sort_by_key(ToString::to_string);
    errors.dedup();
    Report { root, causes, ledger, is_partial: walk.is_partial.into_inner(), errors }
}

/// What is at each path; `None` for a missing file that is to count as empty.
///
/// Links are followed, unless both paths are links to different places.
fn describe(paths: Both<&Path>, options: &Options) -> Result<Both<Option<Member>>> {
    let is_descriptor = |path: &Path| path.starts_with("/dev") || path.starts_with("/proc");
    let targets = paths.map(|path| fs::read_link(path).ok().filter(|_| !is_descriptor(path)));
    let are_different_links = matches!(&targets, [Some(first), Some(second)] if first != second);
    let [first, second] = [0, 1].map(|side| {
        let path = paths[side];
        let own = || fs::symlink_metadata(path);
        match if are_different_links { own() } else { fs::metadata(path).or_else(|_| own()) } {
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && options.absent_as_empty
                    && paths[1 - side].exists() =>
            {
                Ok(None)
            }
            metadata => {
                Directory::describe(path, Box::default(), &metadata.context(path.display())?).map(Some)
            }
        }
    });
    Ok([first?, second?])
}

fn share(folders: Both<Directory>, options: &Options) -> Both<Arc<Folder>> {
    folders.map(|mut folder| {
        folder.with_attributes = options.extended_attributes;
        Folder::new(Arc::new(folder))
    })
}

fn compare_files(walk: &Walk<'_>, paths: Both<&Path>, members: &Both<Option<Member>>) -> Result<Node> {
    // At the same time, since one program may be writing to both of two pipes.
    let read = |side: usize| {
        members[side].as_ref().map_or(Ok(Blob::default()), |_| Input::open(paths[side]).map(Blob::from))
    };
    let [first, second] = std::thread::scope(|scope| {
        let is_pipe = members[1].as_ref().is_some_and(|member| member.stat.kind == FileKind::Fifo);
        let waiting = is_pipe.then(|| scope.spawn(|| read(1)));
        [read(0), waiting.and_then(|thread| thread.join().ok()).unwrap_or_else(|| read(1))]
    });
    let blobs = [first?, second?];
    let mut spot = Spot {
        names: paths.map(|path| path.file_name().unwrap_or_default().as_bytes().into()),
        times: members.each_ref().map(|member| member.as_ref().map(|member| member.stat.seconds)),
        absent: members.iter().position(Option::is_none),
        ..Spot::default()
    };
    let named = blobs.each_ref().map(|blob| named_files(blob));
    if named.iter().all(Option::is_none) {
        let is_large_file =
            |member: &Option<Member>| member.as_ref().is_some_and(|member| member.stat.size >= 1 << 20);
        if members.iter().all(is_large_file) && blobs[0].len() == blobs[1].len() {
            if files_are_equal(paths, blobs[0].len() as u64)? {
                return Ok(equal_node(blobs[0].len()));
            }
            return Ok(compare_unequal(walk, spot, blobs));
        }
        return Ok(compare_blobs(walk, spot, blobs));
    }

    let parents =
        paths.map(|path| path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")));
    let folders =
        [0, 1].map(|side| Directory::of_names(parents[side], named[side].clone().unwrap_or_default()));
    let missing: Vec<_> = folders.iter().flat_map(|folder| folder.errors.clone()).collect();
    let folders = share(folders, walk.options);
    spot.folders = Some(folders.clone());
    // A Debian file vouches for missing files with their checksums; a thin archive does not.
    let is_vouched = blobs.iter().all(|blob| Manifest::recognise(blob).is_some());
    let mut node = compare_blobs(walk, spot, blobs);
    let mut beside = members::compare_on_disk(walk, parents, &folders, false);
    for child in &mut beside.children {
        child.sources = child.step.as_ref().map_or(child.sources.clone(), |_| {
            child.sources.each_ref().map(|source| source.rsplit('/').next().unwrap_or(source).into())
        });
    }
    node.absorb(beside);
    node.comments
        .extend(missing.iter().map(|error| format!("not compared: {}", shown(error.to_string().as_bytes()))));
    if !is_vouched && node.ledger[Class::Same] == node.ledger.total() && node.children.is_empty() {
        missing.into_iter().for_each(|error| walk.report_error(error));
    }
    Ok(node)
}

/// The files that an upload's description or a thin archive stands for.
fn named_files(data: &[u8]) -> Option<Vec<&[u8]>> {
    match Manifest::recognise(data) {
        Some(manifest @ Manifest::Debian) => Some(manifest.claims(data).map(|claim| claim.name).collect()),
        _ => formats::thin_member_names(data),
    }
}

fn compare_blobs(walk: &Walk<'_>, spot: Spot, blobs: Both<Blob>) -> Node {
    if blobs_are_equal(&blobs) { equal_node(blobs[0].len()) } else { compare_unequal(walk, spot, blobs) }
}

fn compare_unequal(walk: &Walk<'_>, spot: Spot, blobs: Both<Blob>) -> Node {
    walk.add_input((blobs[0].len() + blobs[1].len()) as u64);
    walk.compare(spot, blobs).node
}

fn equal_node(size: usize) -> Node {
    let mut node = Node::default();
    node.ledger.add(Class::Same, 2 * size);
    node
}
