//! Columns that changed their names: under `renamed`, or by hand in the target.

use super::names::{find, find_field, same_letters, unknown};
use super::state::{Rename, Shape};
use super::{Role, bookkeeping};
use crate::{Code, Error, Field, Result, Spec};

/// A target and its last shape, under the names that a spec knows them by.
pub(super) struct Renamed {
    pub target: Vec<Field>,
    pub last: Option<Shape>,
    pub renames: Vec<Rename>,
}

impl Renamed {
    /// Follows the renames that were made by hand, and makes those of `renamed` that are not done.
    pub fn follow(
        spec: &Spec,
        source: &[Field],
        target: &[Field],
        last: Option<&Shape>,
    ) -> Result<Self> {
        let mut renames = last.map_or(Ok(Vec::new()), |last| by_hand(spec, target, last))?;
        for (new, old) in in_order_of_age(spec) {
            let is_done =
                last.is_some_and(|it| it.renamed.iter().any(|(a, b)| (a, b) == (new, old)));
            let spelled = find_field(new, source)?.map_or(new, |field| &source[field].name);
            if !is_done {
                rename(spec, spelled, old, target, last, &mut renames)?;
            }
        }
        let mut renamed = Self::with(target, renames);
        renamed.last = last.cloned().map(|mut last| {
            for Rename { name, known, .. } in &renamed.renames {
                last.rename(known, name);
            }
            last
        });
        Ok(renamed)
    }

    /// Keeps to the names of the last load, whatever has been renamed by hand since.
    pub fn as_known(spec: &Spec, target: &[Field], last: Option<&Shape>) -> Self {
        let renames = last.and_then(|last| by_hand(spec, target, last).ok());
        let back = renames.into_iter().flatten().map(|rename| Rename {
            name: rename.known.clone(),
            ..rename
        });
        Self {
            last: last.cloned(),
            ..Self::with(target, back.collect())
        }
    }

    fn with(target: &[Field], renames: Vec<Rename>) -> Self {
        let renamed = |field: &Field| {
            let rename = renames.iter().find(|it| it.stored == field.name);
            Field {
                name: rename.map_or(&field.name, |it| &it.name).clone(),
                ..field.clone()
            }
        };
        Self {
            target: target.iter().map(renamed).collect(),
            last: None,
            renames,
        }
    }

    /// Refuses a load that would store a new column under a name that another has only just left.
    /// The values would be taken for new ones, and undo could not give the name back.
    pub fn refuse_reuse(&self, spec: &Spec, source: &[Field]) -> Result<()> {
        let is_loaded = |old: &str| {
            let is_old = |name: &String| same_letters(name, old);
            let marks = bookkeeping::names(spec);
            (source.iter().any(|it| is_old(&it.name)) && !spec.ignore.iter().any(is_old))
                || marks.iter().any(|name| same_letters(name, old))
        };
        let reused = |it: &&Rename| !same_letters(&it.name, &it.known) && is_loaded(&it.known);
        match self.renames.iter().find(reused) {
            Some(Rename { name, known, .. }) => Err(Error::new(
                Code::AmbiguousColumn,
                format!("column \"{known}\" is renamed to \"{name}\", but the load still has a \"{known}\""),
            )
            .hint(format!("Use the new name in the source and the spec too, as with renamed: {{{name}: {known}}}. If \"{known}\" is another column now, ignore it for one load."))),
            None => Ok(()),
        }
    }
}

/// The entries of `renamed`, with one that gives a name before one that takes it away again.
fn in_order_of_age(spec: &Spec) -> Vec<(&String, &String)> {
    let age = |old| std::iter::successors(Some(old), |name| spec.renamed.get(*name)).count();
    let mut entries: Vec<_> = spec.renamed.iter().collect();
    entries.sort_by_key(|(_, old)| age(*old));
    entries
}

fn rename(
    spec: &Spec,
    new: &String,
    old: &String,
    target: &[Field],
    last: Option<&Shape>,
    renames: &mut Vec<Rename>,
) -> Result<()> {
    let path = format!("renamed.{new}");
    // A source column that is only read, such as a tie-break, has a name in the companions alone.
    let unstored = last.into_iter().flat_map(|last| &last.columns);
    let unstored = unstored
        .filter(|it| it.role == Role::Input && target.iter().all(|field| field.name != it.name));
    let mut stored: Vec<&String> = target
        .iter()
        .map(|it| &it.name)
        .chain(unstored.map(|it| &it.name))
        .collect();
    stored.dedup();
    let name_now = |stored: &&String| {
        let rename = renames.iter().find(|it| it.stored == **stored);
        rename.map_or(*stored, |it| &it.name).clone()
    };
    let names: Vec<String> = stored.iter().map(name_now).collect();
    let names = names.iter().map(String::as_str);
    match (find(old, names.clone())?, find(new, names.clone())?) {
        (Some(column), Some(other)) if column != other => Err(Error::new(
            Code::AmbiguousColumn,
            format!(
                "column \"{old}\" cannot be renamed to \"{new}\", which another column is called"
            ),
        )
        .at(spec.place(&path))
        .hint("Drop or rename that column first, or choose another name.")),
        (Some(column), _) => {
            let stored = stored[column];
            match renames.iter_mut().find(|it| it.stored == *stored) {
                Some(earlier) => earlier.name.clone_from(new),
                None if stored == new => {}
                None => renames.push(Rename {
                    name: new.clone(),
                    stored: stored.clone(),
                    known: stored.clone(),
                }),
            }
            Ok(())
        }
        (None, None)
            if !spec
                .renamed
                .values()
                .chain(&spec.ignore)
                .any(|it| same_letters(it, new)) =>
        {
            Err(unknown(spec, &path, old, names))
        }
        (None, _) => Ok(()),
    }
}

/// A column of the last load that the target now has under another name.
///
/// A renamed column keeps its place, and a new one comes last. So between two columns that kept their
/// names, an unknown name is that of the column which was there.
fn by_hand(spec: &Spec, target: &[Field], last: &Shape) -> Result<Vec<Rename>> {
    let known: Vec<&String> = last
        .columns
        .iter()
        .filter(|it| it.role.is_managed())
        .map(|it| &it.name)
        .collect();
    let is_known = |name: &String| {
        known.contains(&name) || last.unmanaged.contains(name) || last.ignored.contains(name)
    };
    let place = |name: &String| target.iter().position(|field| field.name == *name);
    refuse_swap(&known, target)?;
    let renamed = |known: &String, field: &Field| Rename {
        name: field.name.clone(),
        stored: field.name.clone(),
        known: known.clone(),
    };
    let mut renames = Vec::new();
    for (new, old) in &spec.renamed {
        let old = find(old, known.iter().map(|name| name.as_str()))?.map(|it| known[it]);
        let new = find_field(new, target)?.map(|it| &target[it]);
        if let Some((old, new)) = old
            .zip(new)
            .filter(|(old, new)| place(old).is_none() && !is_known(&new.name))
        {
            renames.push(renamed(old, new));
        }
    }
    let declared = renames.clone();
    let is_gone = |name: &&&String| {
        place(name).is_none()
            && declared.iter().all(|it| it.known != ***name)
            && !spec.ignore.iter().any(|it| same_letters(it, name))
    };
    let is_stranger = |field: &&Field| {
        !is_known(&field.name)
            && !field.generated
            && declared.iter().all(|it| it.stored != field.name)
    };
    let mut start = 0;
    for run in known.split_inclusive(|name| place(name).is_some()) {
        let end = run.last().and_then(|name| place(name));
        let between = target
            .get(start..end.unwrap_or(target.len()))
            .unwrap_or_default();
        start = end.map_or(start, |end| end + 1);
        let gone: Vec<_> = run.iter().filter(is_gone).collect();
        let strangers: Vec<_> = between.iter().filter(is_stranger).collect();
        match (gone.first(), strangers.first()) {
            _ if gone.len() == strangers.len() && end.is_some() => {
                renames.extend(
                    gone.iter()
                        .zip(strangers)
                        .map(|(old, new)| renamed(old, new)),
                );
            }
            (Some(old), Some(Field { name: new, .. })) => {
                return Err(Error::new(
                    Code::MissingColumn,
                    format!("the target has lost column \"{old}\" and gained \"{new}\", which may be the same"),
                )
                .hint(format!("If it is, add renamed: {{{new}: {old}}} to the spec. If not, list \"{old}\" under ignore.")));
            }
            _ => {}
        }
    }
    Ok(renames)
}

/// Two columns in each other's places have swapped names. Two last ones may only have been dropped and added again.
fn refuse_swap(known: &[&String], target: &[Field]) -> Result<()> {
    let now: Vec<&String> = target
        .iter()
        .map(|it| &it.name)
        .filter(|name| known.contains(name))
        .collect();
    let before: Vec<&String> = known
        .iter()
        .copied()
        .filter(|name| now.contains(name))
        .collect();
    let moved: Vec<usize> = (0..now.len()).filter(|&it| now[it] != before[it]).collect();
    match moved[..] {
        [first, second] if first + 2 < now.len() => Err(Error::new(
            Code::AmbiguousColumn,
            format!(
                "columns \"{}\" and \"{}\" have swapped names",
                before[first], before[second]
            ),
        )
        .hint("Swap them back. Then go through a free name with renamed, a load at a time.")),
        _ => Ok(()),
    }
}
