//! Finds a container's members by name. A name never leads out of the container.

use foldhash::HashMap;
use formats::{Blob, Container, FileKind, digest};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) struct Folder {
    pub container: Arc<dyn Container>,
    /// The SHA-256 of the content of each compressed layer of a container image, if it differs.
    pub layer_digests: Mutex<Vec<Vec<u8>>>,
    digests: digest::Cache,
    index: OnceLock<HashMap<Vec<u8>, usize>>,
}

/// The path without `.`, empty components and those that `..` undoes.
fn normalised(path: &[u8]) -> Vec<u8> {
    let mut components: Vec<&[u8]> = Vec::new();
    for component in path.split(|&byte| byte == b'/') {
        match component {
            b"" | b"." => {}
            b".." if components.last().is_some_and(|last| *last != b"..") => drop(components.pop()),
            _ => components.push(component),
        }
    }
    components.join(&b'/')
}

/// A path's folder, with its slash, and its last component.
pub(crate) fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    let path = path.strip_suffix(b"/").unwrap_or(path);
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1))
}

impl Folder {
    pub fn new(container: Arc<dyn Container>) -> Arc<Self> {
        Arc::new(Self {
            container,
            layer_digests: Mutex::default(),
            digests: Default::default(),
            index: OnceLock::new(),
        })
    }

    /// The member that `name` means in the file `from`: one beside it, or else one from the top.
    pub fn find(&self, from: &[u8], name: &[u8]) -> Option<usize> {
        let members = self.container.members();
        let index = self.index.get_or_init(|| {
            members.iter().enumerate().map(|(index, member)| (normalised(&member.name), index)).collect()
        });
        let found = *[&[split_name(from).0, name].concat(), name]
            .into_iter()
            .find_map(|path| index.get(&normalised(path)))?;
        match members[found].stat.kind {
            FileKind::HardLink => index.get(&normalised(&members[found].target)).copied(),
            _ => Some(found),
        }
    }

    /// The size of the member that [`Self::find`] gives, if `digits` are its digest.
    pub fn size_if_of(&self, digits: &[u8], from: &[u8], name: &[u8]) -> Option<u64> {
        let index = self.find(from, name)?;
        self.digests.size_if_of(digits, index, || self.container.content(index).ok())
    }

    pub fn read(&self, from: &[u8], name: &[u8]) -> Option<Blob> {
        self.container.content(self.find(from, name)?).ok()
    }
}
