//! The debug files and input objects that the two builds bring along.

use crate::{Both, folder::Folder};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(crate) struct Catalog {
    noted: Both<Mutex<Vec<(Arc<Folder>, usize)>>>,
}

impl Catalog {
    /// Remembers a member if its name suggests that it may help to explain other files.
    pub fn note(&self, side: usize, folder: &Arc<Folder>, index: usize) {
        let name = &folder.container.members()[index].name;
        if [&b".debug"[..], b".a", b".o"].iter().any(|suffix| name.ends_with(suffix))
            && let Ok(mut noted) = self.noted[side].lock()
        {
            noted.push((folder.clone(), index));
        }
    }
}
