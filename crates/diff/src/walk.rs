//! Descends through both sides' containers to the files that differ.

use crate::{
    Both, Kind, Node, Options, Progress, both,
    catalog::Catalog,
    content::{self, Leaf},
    folder::{Folder, split_name},
    members,
    report::Finding,
    shown,
};
use base::Error;
use formats::{Blob, Container, Format, Opening, Order, Unpacker};
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

/// Members in one run, at all depths.
const MEMBER_LIMIT: usize = 50_000_000;
/// Small inputs may have this many, and one more for each of their bytes. That ends archives which hold many copies
/// of an archive which holds many copies, and so on.
const MEMBER_ALLOWANCE: usize = 250_000;

/// What all parts of one comparison share.
pub(crate) struct Walk<'a> {
    pub options: &'a Options,
    pub progress: &'a Progress,
    pub unpacker: Unpacker,
    pub catalog: Catalog,
    pub errors: Mutex<Vec<Error>>,
    pub is_partial: AtomicBool,
    members_seen: AtomicUsize,
    member_limit: AtomicUsize,
}

/// Where two files are.
#[derive(Clone, Default)]
pub(crate) struct Spot {
    pub names: Both<Box<[u8]>>,
    /// The container that names inside the files refer to.
    pub folders: Option<Both<Arc<Folder>>>,
    /// When the files were last changed.
    pub times: Both<Option<i64>>,
    /// The side on which there is no file, only empty content standing in for one.
    pub absent: Option<usize>,
    /// The containers around the files, outermost first.
    pub ancestors: Vec<Both<Blob>>,
}

/// A comparison, and the archives that were found in the files or in their compressed content.
pub(crate) struct Compared {
    pub node: Node,
    pub archives: Option<Both<Arc<Folder>>>,
}

impl From<Node> for Compared {
    fn from(node: Node) -> Self {
        Self { node, archives: None }
    }
}

impl<'a> Walk<'a> {
    pub fn new(options: &'a Options, progress: &'a Progress) -> Self {
        let unpacker = Unpacker::with_limit(options.deadline, options.unpacked_limit);
        let catalog = Catalog::default();
        Self {
            options,
            progress,
            unpacker,
            catalog,
            errors: Mutex::default(),
            is_partial: false.into(),
            members_seen: 0.into(),
            member_limit: MEMBER_ALLOWANCE.into(),
        }
    }

    /// Takes the size of inputs into account in the limits.
    pub fn add_input(&self, size: u64) {
        self.member_limit.fetch_add(size.min(MEMBER_LIMIT as u64) as usize, Relaxed);
    }

    pub fn report_error(&self, error: Error) {
        if let Ok(mut errors) = self.errors.lock() {
            errors.push(error);
        }
    }

    /// Once time is up, a node that counts `bytes` as not compared.
    pub fn give_up_if_late(&self, bytes: usize) -> Option<Node> {
        self.options.is_late().then(|| {
            self.is_partial.store(true, Relaxed);
            let mut node =
                Node { comments: vec!["not compared: the time limit was reached".into()], ..Node::default() };
            node.charge(Finding::new(Kind::Unexplained, "file{s} not compared in time", bytes));
            node
        })
    }

    /// Compares two files whose bytes differ. The caller names the node.
    pub fn compare(&self, spot: Spot, blobs: Both<Blob>) -> Compared {
        let size = blobs[0].len() + blobs[1].len();
        if let Some(node) = self.give_up_if_late(size) {
            return node.into();
        }
        let formats = [0, 1].map(|side| formats::recognise(&blobs[side], &spot.names[side]));
        let formats =
            [0, 1].map(|side| formats[side].map(|format| formats::against(format, formats[1 - side])));
        if formats.iter().all(Option::is_none) {
            self.progress.expect(size as u64);
            return Node { leaf: Some(Box::new(Leaf { spot, blobs })), ..Node::default() }.into();
        }
        match self.progress.during(&spot.names[1], || self.open(&spot, &blobs, formats)) {
            Ok(containers) => {
                let is_one_format =
                    formats[0].map(|format| format.name) == formats[1].map(|format| format.name);
                let mut compared = members::compare(
                    self,
                    spot,
                    containers,
                    is_one_format || formats.iter().any(|format| format.is_none()),
                );
                compared.node.pictures = blobs.iter().all(|blob| formats::is_png(blob)).then_some(blobs);
                compared
            }
            Err(notes) => {
                self.give_up_if_late(size).unwrap_or_else(|| content::as_bytes(blobs, notes)).into()
            }
        }
    }

    /// Opens both sides, or says why they are to be compared as bytes.
    fn open(
        &self,
        spot: &Spot,
        blobs: &Both<Blob>,
        formats: Both<Option<&Format>>,
    ) -> Result<Both<Arc<dyn Container>>, Vec<String>> {
        if spot.ancestors.len() >= self.options.depth_limit {
            return Err(vec![format!(
                "not opened: containers are nested deeper than the limit of {}",
                self.options.depth_limit
            )]);
        }
        if spot.ancestors.iter().any(|outer| (0..2).all(|side| *outer[side] == *blobs[side])) {
            return Err(vec!["not opened: the archive contains itself".into()]);
        }
        let member_limit = self.member_limit.load(Relaxed).min(MEMBER_LIMIT);
        if self.members_seen.load(Relaxed) > member_limit {
            return Err(vec![format!(
                "not opened: the inputs have more members than the limit of {member_limit}"
            )]);
        }
        let opened = both(|side| {
            let which = ["first", "second"][side];
            let sibling = |name: &[u8]| spot.folders.as_ref()?[side].read(&spot.names[side], name);
            let opening = Opening {
                name: split_name(&spot.names[side]).1,
                unpacker: &self.unpacker,
                sibling: &sibling,
            };
            match (formats[side], formats[1 - side]) {
                _ if spot.absent == Some(side) => Ok(formats::empty()),
                (Some(format), _) => (format.open)(blobs[side].clone(), &opening).map_err(|error| {
                    format!(
                        "the {which} {} cannot be opened: {}",
                        format.name,
                        shown(error.to_string().as_bytes())
                    )
                }),
                (None, other) => {
                    Err(format!("the {which} file is no {}", other.map_or("container", |format| format.name)))
                }
            }
        });
        let mut containers = match opened {
            [Ok(first), Ok(second)] => [first, second],
            failed => {
                return Err(failed
                    .into_iter()
                    .filter_map(Result::err)
                    .map(|why| format!("compared as bytes: {why}"))
                    .collect());
            }
        };
        // An archive that is compressed on one side only is compared with that side's content.
        let is_stream = containers.each_ref().map(|container| container.order() == Order::Single);
        if let Some(plain) =
            (0..2).find(|&side| is_stream[1 - side] && !is_stream[side] && spot.absent.is_none())
        {
            containers[plain] = formats::uncompressed(blobs[plain].clone(), split_name(&spot.names[plain]).1);
        }
        self.members_seen.fetch_add(containers[0].members().len() + containers[1].members().len(), Relaxed);
        Ok(containers)
    }
}
