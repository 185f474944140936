//! The linker: a list of passes over one [`Link`]. Sizes are settled first; then every core writes its own
//! part of the output.
//!
//! ```
//! use elfwright_link::{Mode, Operand, Options, link};
//!
//! let operands = vec![(Operand::File("missing.o".into()), Mode::default())];
//! let outcome = link(Options { operands, is_shared: true, ..Options::default() }, &|_message| {});
//! assert!(outcome.unwrap_err().to_string().contains("missing.o"));
//! ```

mod address;
mod attributes;
mod compress;
mod cross_references;
mod ctf;
mod diagnostics;
mod errata;
mod exports;
mod frames;
mod garbage;
mod groups;
mod headers;
mod inputs;
mod layout;
mod map;
mod merge;
mod object;
mod options;
mod placement;
mod relocatable;
mod relocate;
mod resolve;
mod scan;
mod script;
mod sites;
mod stack_traces;
mod symbol_table;
mod symbols;
mod synthetic;
mod thunks;
mod write;

pub use arch::linking::{Machine, Target};
pub use options::{BuildId, Mode, Operand, Options, Symbolic};

use base::{Context, Error, Result, bail};
use debug::Storage;
use inputs::Inputs;
use merge::Merge;
use object::{InputSection, Object, SectionId};
use rayon::prelude::*;
use script::{Parser, Script, Statement};
use std::{path::Path, sync::Mutex};

/// What the user is told along the way.
pub enum Message {
    Note(String),
    Warning(String),
    /// The link fails, with the last of its errors as the result.
    Error(Error),
}

struct Link<'a> {
    options: &'a Options,
    script: &'a Script,
    storage: &'a Storage,
    tell: &'a (dyn Fn(Message) + Sync),
    target: Target,
    /// By type of relocation.
    formulas: Vec<Option<arch::linking::Formula>>,
    /// The last is the linker's own.
    files: Vec<Object<'a>>,
    symbols: symbols::Symbols<'a>,
    /// The symbols that the command line and the scripts ask for.
    roots: Vec<u32>,
    is_dynamic: bool,
    tables: synthetic::Tables<'a>,
    merged: Vec<merge::Pool<'a>>,
    layout: layout::Layout<'a>,
    errors: Mutex<Vec<Error>>,
}

/// Links, and leaves what it allocated for the process's exit to free.
pub fn link(options: Options, tell: &'static (dyn Fn(Message) + Sync)) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).stack_size(8 << 20);
    let pool = pool.start_handler(|_| base::use_huge_pages()).build()?;
    let (options, storage) = (&options, Storage::default());
    let outcome = pool.install(|| {
        let storage = &storage;
        let mut inputs = Inputs::open(options, storage)?;
        let target = choose_target(options, &inputs)?;
        complete_script(&mut inputs, options, &target)?;
        let files = inputs
            .sources
            .par_iter()
            .map(|source| Object::parse(*source, &target).with_context(|| source.describe()))
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let symbols =
            symbols::Symbols::with_capacity(files.iter().map(|it| it.names.len()).sum::<usize>() / 2);
        let script = &mut inputs.script;
        let (roots, is_dynamic, tables, merged, layout, errors) = Default::default();
        let mut link = Link {
            options,
            script,
            storage,
            tell,
            target,
            formulas: target.formulas(),
            files,
            symbols,
            roots,
            is_dynamic,
            tables,
            merged,
            layout,
            errors,
        };
        let outcome = link.run(inputs.output.as_deref().unwrap_or("a.out".as_ref()));
        abandon(link);
        outcome
    });
    abandon(storage);
    outcome
}

/// A fuzzer, which has debug assertions, links many times in one process.
fn abandon<T>(value: T) {
    if !cfg!(debug_assertions) {
        std::mem::forget(value);
    }
}

impl<'a> Link<'a> {
    fn run(&mut self, output: &Path) -> Result<()> {
        self.resolve_symbols()?;
        self.add_own_file()?;
        self.merge_attributes()?;
        self.match_rules();
        self.while_merging(Merge::Unloaded, |link| {
            link.define_symbols()?;
            link.choose_exports()?;
            link.split_frames()?;
            link.collect_garbage()?;
            link.while_merging(Merge::Loaded, |link| {
                link.keep_live_frames();
                link.gather_stack_traces()?;
                link.classify_symbols();
                link.scan_relocations()?;
                link.size_tables()?;
                link.merge_ctf()?;
                link.form_outputs()
            })
        })?;
        self.check_cross_references()?;
        self.assign_addresses()?;
        self.write(output)
    }

    #[inline]
    fn section(&self, id: SectionId) -> &InputSection<'a> {
        &self.files[id.file as usize].sections[id.index as usize]
    }

    fn section_mut(&mut self, id: SectionId) -> &mut InputSection<'a> {
        &mut self.files[id.file as usize].sections[id.index as usize]
    }

    fn header(&self, id: SectionId) -> &elf::Section {
        &self.files[id.file as usize].elf.sections[id.index as usize]
    }

    fn assignments(&self) -> impl Iterator<Item = &'a script::Assignment> + use<'a> {
        self.script
            .all_statements()
            .filter_map(|it| if let Statement::Assign(it) = it { Some(it) } else { None })
    }

    /// Runs `job` for every file on all cores; the result has one item for each, in order.
    fn map_files<T: Send + Default>(
        &self,
        job: impl Fn(u32, &Object<'a>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let run = |(number, file): (usize, &Object<'a>)| match file.is_linked() {
            true => job(number as u32, file).with_context(|| file.source.describe()),
            false => Ok(T::default()),
        };
        self.files.par_iter().with_max_len(1).enumerate().map(run).collect::<Vec<_>>().into_iter().collect()
    }
}

/// As [`Link::map_files`], for a job that changes its file.
fn each_file<'a, T: Send + Default>(
    files: &mut [Object<'a>],
    job: impl Fn(u32, &mut Object<'a>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let run = |(number, file): (usize, &mut Object<'a>)| match file.is_linked() {
        true => job(number as u32, file).with_context(|| file.source.describe()),
        false => Ok(T::default()),
    };
    files.par_iter_mut().with_max_len(4).enumerate().map(run).collect::<Vec<_>>().into_iter().collect()
}

fn choose_target(options: &Options, inputs: &Inputs<'_>) -> Result<Target> {
    let Some(first) = inputs.sources.first() else { return options.target.context("no input files") };
    let (header, encoding) = object::header(first.data).with_context(|| first.describe())?;
    let Some(mut target) = options.target.or(Target::of_header(&header, encoding)) else {
        bail!("{}: only x86-64, AArch64 and Arm can be linked", first.describe())
    };
    target.encoding.endian = options.endian.unwrap_or(encoding.endian);
    (target.binds_now, target.arm.target1, target.arm.target2) =
        (options.binds_now, options.target1, options.target2);
    Ok(target)
}

/// Adds the default layout if no script has one, and the version scripts.
fn complete_script(
    Inputs { script, folders, .. }: &mut Inputs<'_>,
    options: &Options,
    target: &Target,
) -> Result<()> {
    if !script.has_sections {
        Parser::new("the default script", &script::builtin::text(options, target), script, folders).file()?;
    }
    for (anchor, is_after, statements) in std::mem::take(&mut script.insertions) {
        let found =
            script.statements.iter().position(|it| matches!(it, Statement::Output(it) if it.name == anchor));
        let at =
            found.with_context(|| format!("INSERT: there is no section {anchor}"))? + usize::from(is_after);
        script.statements.splice(at..at, statements);
    }
    options.version_scripts.iter().try_for_each(|path| exports::read_versions(path, script))
}
