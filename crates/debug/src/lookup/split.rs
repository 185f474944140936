//! From a skeleton unit to its split unit, in a `.dwp` or `.dwo` file.

use super::Lookup;
use crate::{DebugFile, Part, dwarf::*, links};

/// A split unit and its file, which is `None` if it is in the package.
pub type Split<'a> = (Option<DebugFile<'a>>, Unit<'a>);

impl<'a> Lookup<'a> {
    /// The unit that has the entries: for a skeleton its split unit, if that can be found.
    pub(super) fn full_unit(&self, index: usize) -> Option<(&DebugFile<'a>, &Unit<'a>)> {
        let (lazy, skeleton) = (&self.units[index], self.units[index].unit(&self.file)?);
        match lazy.split.get_or_init(|| self.find_split(skeleton).map(Box::new)).as_deref() {
            Some((Some(file), unit)) => Some((file, unit)),
            Some((None, unit)) => Some((&self.package.get()?.as_ref()?.0, unit)),
            None => Some((&self.file, skeleton)),
        }
    }

    fn find_split(&self, skeleton: &Unit<'a>) -> Option<Split<'a>> {
        let (path, id, (directory, name)) =
            (self.path.as_ref()?, skeleton.split_id()?, skeleton.split_name(&self.file)?);
        let headers = |file: &DebugFile<'a>| -> Vec<_> {
            file.sections_of(Part::Info, true).flat_map(|index| unit_headers(file, index).flatten()).collect()
        };
        let package = self.package.get_or_init(|| {
            let file = links::split_file(path.with_added_extension("dwp"), self.file.storage)?;
            let (index, headers) = (PackageIndex::parse(&file, Part::CuIndex)?, headers(&file));
            Some((file, index, headers))
        });
        let packaged = package.as_ref().and_then(|(file, index, headers)| {
            let offset = index.part(index.row_of(id)?, Part::Info)?.0 as usize;
            Unit::new(file, headers[headers.binary_search_by_key(&offset, |it| it.offset).ok()?], Some(index))
                .ok()
        });
        let named = links::split_path(directory, name);
        let beside = named.file_name().map(|name| path.with_file_name(name));
        let (file, mut unit) = packaged.map(|unit| (None, unit)).or_else(|| {
            [named]
                .into_iter()
                .chain(beside)
                .filter_map(|path| links::split_file(path, self.file.storage))
                .find_map(|file| {
                    let unit = headers(&file)
                        .into_iter()
                        .filter_map(|it| Unit::new(&file, it, None).ok())
                        .find(|it| it.split_id() == Some(id))?;
                    Some((Some(file), unit))
                })
        })?;
        unit.adopt(skeleton);
        Some((file, unit))
    }
}
