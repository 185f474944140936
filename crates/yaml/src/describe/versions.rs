//! The sections that define symbol versions, and that ask for them.

use super::Describer;
use crate::syntax::Emitter;
use elf::*;

/// Entries of version sections may overlap, so their number is not bounded by the section's size alone.
const VERSION_LIMIT: usize = 1 << 16;

/// Each record of `chain` with its `children`, if all of those are readable and there are not too many.
fn families<P: Record, C, I: Iterator<Item = Option<C>>>(
    chain: Chain<'_, P>,
    children: impl Fn(u64, &P) -> I,
) -> Option<Vec<(P, Vec<C>)>> {
    let mut budget = VERSION_LIMIT;
    let family = |(offset, parent)| {
        let children: Vec<_> = children(offset, &parent).collect::<Option<_>>()?;
        budget = budget.checked_sub(children.len())?;
        Some((parent, children))
    };
    chain.map(family).collect()
}

impl Describer<'_> {
    pub fn definitions(
        self,
        yaml: &mut Emitter<'_, '_>,
        section: &Section,
        data: &[u8],
        states_info: bool,
    ) -> Option<()> {
        let (encoding, strings) = (self.elf.encoding, self.elf.strings(section.link).ok()?);
        let definitions = families(Verdef::chain(data, u64::MAX, encoding), |offset, &definition| {
            Verdef { count: u16::MAX, ..definition }
                .names(data, offset, encoding)
                .map(|(_, aux)| strings.get(aux.name))
        })?;
        self.info(yaml, section, definitions.len(), states_info);
        yaml.list("Entries", definitions, |yaml, (it, names)| {
            let fields = [
                ("Version", it.version.into(), 1),
                ("Flags", it.flags.into(), 0),
                ("VersionNdx", it.index.into(), 0),
                ("Hash", it.hash, 0),
                ("VDAux", it.aux, 20),
            ];
            fields
                .into_iter()
                .filter(|(_, value, default)| value != default)
                .for_each(|(key, value, _)| yaml.dec(key, value));
            yaml.list("Names", names, Emitter::bare_string);
        });
        Some(())
    }

    pub fn dependencies(
        self,
        yaml: &mut Emitter<'_, '_>,
        section: &Section,
        data: &[u8],
        states_info: bool,
    ) -> Option<()> {
        let (encoding, strings) = (self.elf.encoding, self.elf.strings(section.link).ok()?);
        let needs = families(Verneed::chain(data, u64::MAX, encoding), |offset, &need| {
            let versions = Verneed { count: u16::MAX, ..need }.versions(data, offset, encoding);
            versions.map(|(_, aux)| Some((strings.get(aux.name)?, aux)))
        })?;
        let with_file =
            |(need, versions): (Verneed, _)| Some((need.version, strings.get(need.file)?, versions));
        let dependencies: Vec<_> = needs.into_iter().map(with_file).collect::<Option<_>>()?;
        self.info(yaml, section, dependencies.len(), states_info);
        yaml.list("Dependencies", dependencies, |yaml, (version, file, versions)| {
            yaml.dec("Version", version);
            yaml.string("File", file);
            yaml.list("Entries", versions, |yaml, (name, aux)| {
                yaml.string("Name", name);
                yaml.dec("Hash", aux.hash);
                yaml.dec("Flags", aux.flags);
                yaml.dec("Other", aux.index);
            });
        });
        Some(())
    }
}
