//! A container whose fields and members are all found when it is opened.

use crate::{
    Blob, Container, Deferred, Field, Fields, Member, Opening, Order, Record, Role, Shown, Stat, Unpacker,
    blob::RELEASE_INTERVAL, digest, gaps, view::View, wasm,
};
use base::{Result, Text, bail};
use std::{
    borrow::Cow,
    collections::HashMap,
    ops::{Deref, DerefMut, Range},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// What a file may expand to, in descriptions and visits, for each of its bytes. It ends loops and bombs.
const EXPANSION_LIMIT: usize = 100;
const SMALLEST_BUDGET: usize = 64 << 20;

pub(crate) enum Content {
    Ready(Blob),
    Lazy(Box<dyn Fn() -> Result<Blob> + Send + Sync>),
}

/// What each claimed field is the digest of, by where the field starts.
type Claims = HashMap<usize, Blob>;

/// Collects what a parser finds. It is also the list of the fields that belong to no member.
pub(crate) struct Parts<'a> {
    pub blob: &'a Blob,
    pub unpacker: &'a Unpacker,
    fields: Fields<'a>,
    members: Vec<Member>,
    details: Vec<(Content, Vec<Field<'static>>)>,
    claims: Claims,
    pub records: Vec<Record>,
    pub module: Option<Arc<wasm::Module>>,
    budget: usize,
    refusal: Option<String>,
}

struct Parsed {
    blob: Blob,
    order: Order,
    fields: Vec<Field<'static>>,
    members: Vec<Member>,
    details: Vec<(Content, Vec<Field<'static>>)>,
    claims: Claims,
    records: Vec<Record>,
    module: Option<Arc<wasm::Module>>,
    read: AtomicUsize,
}

impl<'a> Parts<'a> {
    /// `parse` returns `None` for a damaged file; the fields' position then tells where.
    pub fn open(
        blob: &'a Blob,
        opening: &Opening<'a>,
        order: Order,
        parse: fn(&mut Parts<'a>) -> Option<()>,
    ) -> Result<Arc<dyn Container>> {
        let mut parts = Self {
            blob,
            unpacker: opening.unpacker,
            fields: Fields::new(blob),
            members: Vec::new(),
            details: Vec::new(),
            claims: Claims::new(),
            records: Vec::new(),
            module: None,
            budget: blob.len().saturating_mul(EXPANSION_LIMIT).max(SMALLEST_BUDGET),
            refusal: None,
        };
        if parse(&mut parts).is_none() {
            let cause =
                parts.refusal.as_deref().unwrap_or("a record is cut short or points outside the file");
            bail!("near offset {:#x}: {cause}", parts.fields.position());
        }
        let mut ranges = parts.ranges();
        ranges.sort_unstable_by_key(|range| range.start);
        if let Some([_, second]) = ranges.array_windows().find(|[first, second]| first.end > second.start) {
            bail!("two records overlap at offset {:#x}", second.start);
        }
        // The parts of one file are about to be read again.
        if order != Order::Parts || blob.len() > RELEASE_INTERVAL {
            blob.release(0..blob.len());
        }
        let Self { fields, members, details, claims, records, module, .. } = parts;
        let fields = fields.list.into_iter().map(Field::into_owned).collect();
        Ok(Arc::new(Parsed {
            blob: blob.clone(),
            order,
            fields,
            members,
            details,
            claims,
            records,
            module,
            read: 0.into(),
        }))
    }

    pub fn view(&self) -> View<'a> {
        View { data: self.fields.data(), endian: self.fields.endian }
    }

    pub fn refuse<T>(&mut self, cause: impl ToString) -> Option<T> {
        self.refusal = Some(cause.to_string());
        None
    }

    /// The value, or a refusal that gives the error.
    pub fn accept<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_or_else(|error| self.refuse(error), Some)
    }

    /// Accounts for work that the file's pointers can ask for again and again.
    pub fn spend(&mut self, bytes: usize) -> Option<()> {
        if self.budget / RELEASE_INTERVAL != self.budget.saturating_sub(bytes) / RELEASE_INTERVAL {
            self.blob.release(0..self.blob.len());
        }
        match self.budget.checked_sub(bytes) {
            Some(left) => self.budget = left,
            None => self.refuse(format!("it expands to over {EXPANSION_LIMIT} times its size"))?,
        }
        Some(())
    }

    /// States what some [`Role::Encoded`] or [`Role::Packed`] bytes mean.
    pub fn fact(&mut self, name: impl Into<Cow<'a, str>>, text: impl ToString) -> Option<()> {
        self.described(name.into(), &text.to_string())
    }

    pub fn described(&mut self, name: Cow<'a, str>, text: &str) -> Option<()> {
        self.spend(size_of::<Field<'_>>() + name.len() + text.len())?;
        self.fields.add(name, 0, Role::Data, Shown::Described(text.into()));
        Some(())
    }

    /// A fact of many lines.
    pub fn listing(&mut self, name: impl Into<Cow<'a, str>>, text: Text) -> Option<()> {
        let name = name.into();
        self.spend(size_of::<Field<'_>>() + name.len() + text.len())?;
        self.fields.add(name, 0, Role::Data, Shown::Listing(text.into_bytes().into()));
        Some(())
    }

    /// As [`Self::listing`], for lines that a key stands for until they are shown.
    pub fn deferred(&mut self, name: impl Into<Cow<'a, str>>, listing: Deferred) -> Option<()> {
        let name = name.into();
        self.spend(size_of::<Field<'_>>() + name.len())?;
        self.fields.add(name, 0, Role::Data, Shown::Deferred(listing.into()));
        Some(())
    }

    /// Lists the next `size` bytes as the hexadecimal digest of `content`.
    pub fn claim(&mut self, name: String, size: usize, content: Blob) {
        self.claims.insert(self.fields.position(), content);
        self.fields.text(name, size, Role::Claimed);
    }

    /// Where the fields of the next member begin, for [`Self::member`].
    pub fn mark(&self) -> usize {
        self.fields.list.len()
    }

    /// Adds a member, whose fields are those that were listed since `mark`.
    pub fn member(&mut self, mut member: Member, content: Content, mark: usize) -> Option<()> {
        self.spend(size_of::<Member>() + member.name.len() + member.target.len())?;
        let layout: Vec<_> = self.fields.list.drain(mark..).map(Field::into_owned).collect();
        member.overhead =
            layout.iter().filter(|field| field.role != Role::Stored).map(|field| field.range.len()).sum();
        self.members.push(member);
        self.details.push((content, layout));
        Some(())
    }

    /// Makes the next `size` bytes a member that is compared as a file.
    pub fn part(&mut self, name: impl AsRef<[u8]>, size: usize) -> Option<()> {
        let (start, mark) = (self.position(), self.mark());
        self.view().bytes(start, size)?;
        self.stored(size);
        let content = Content::Ready(self.blob.slice(start..start + size));
        self.member(plain_member(name.as_ref(), size), content, mark)
    }

    fn ranges(&self) -> Vec<Range<usize>> {
        let fields = self.fields.list.iter().chain(self.details.iter().flat_map(|(_, layout)| layout));
        fields.map(|field| field.range.clone()).filter(|range| !range.is_empty()).collect()
    }

    /// The bytes before `end` that have no field yet.
    pub fn gaps(&self, end: usize) -> Vec<Range<usize>> {
        gaps(0..end.min(self.blob.len()), self.ranges())
    }

    /// Marks all bytes that have no field yet as those that the facts describe.
    pub fn rest_is_encoded(&mut self) -> Option<()> {
        for gap in self.gaps(usize::MAX) {
            self.at(gap.start).bytes("encoding", gap.len(), Role::Encoded);
        }
        Some(())
    }

    /// Accounts for what nothing uses before `end`, which a compared field gives: zeros there follow from the layout.
    pub fn rest_is_free(&mut self, end: usize, name: &str) -> Option<()> {
        const BLOCK: usize = 4096;
        for gap in self.gaps(end) {
            let mut start = gap.start;
            while start < gap.end {
                let block = |start: usize| start..gap.end.min((start + 1).next_multiple_of(BLOCK));
                let (is_zero, mut stop) = (self.blob.is_zero(block(start)), block(start).end);
                while stop < gap.end && self.blob.is_zero(block(stop)) == is_zero {
                    stop = block(stop).end;
                }
                match is_zero {
                    true => self.at(start).bytes("free space", stop - start, Role::Derived),
                    false => self.at(start).bytes(format!("{name} at {start:#x}"), stop - start, Role::Data),
                };
                start = stop;
            }
        }
        Some(())
    }
}

pub(crate) fn plain_member(name: &[u8], size: usize) -> Member {
    Member { name: name.into(), stat: Stat { size: size as u64, ..Stat::default() }, ..Member::default() }
}

impl<'a> Deref for Parts<'a> {
    type Target = Fields<'a>;

    fn deref(&self) -> &Fields<'a> {
        &self.fields
    }
}

impl DerefMut for Parts<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.fields
    }
}

/// Lends a field's name and range.
fn lent<'a>(field: &'a Field<'static>) -> Field<'a> {
    Field {
        name: Cow::Borrowed(&field.name),
        role: field.role,
        range: field.range.clone(),
        shown: field.shown.clone(),
    }
}

impl Container for Parsed {
    fn bytes(&self) -> &Blob {
        &self.blob
    }

    fn order(&self) -> Order {
        self.order
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.list.extend(self.fields.iter().map(lent));
    }

    fn member_fields<'a>(&'a self, index: usize, fields: &mut Fields<'a>) {
        fields.list.extend(self.details[index].1.iter().map(lent));
    }

    fn member_ranges(&self) -> Vec<Range<usize>> {
        self.details.iter().flat_map(|(_, layout)| layout).map(|field| field.range.clone()).collect()
    }

    fn holds(&self, field: &Field<'_>) -> bool {
        let digits = &self.blob[field.range.clone()];
        self.claims.get(&field.range.start).is_some_and(|content| digest::is_hex_of_blob(digits, content))
    }

    fn records(&self) -> &[Record] {
        &self.records
    }

    fn module(&self) -> Option<Arc<wasm::Module>> {
        self.module.clone()
    }

    fn content(&self, index: usize) -> Result<Blob> {
        // The system maps the pages around each one that is touched.
        let touched = (self.members[index].stat.size as usize).clamp(32 << 10, RELEASE_INTERVAL);
        if self.read.fetch_add(touched, Relaxed) % RELEASE_INTERVAL + touched >= RELEASE_INTERVAL {
            self.blob.release(0..self.blob.len());
        }
        match &self.details[index].0 {
            Content::Ready(blob) => Ok(blob.clone()),
            Content::Lazy(read) => read(),
        }
    }
}
