//! Surrogate keys for new versions.

use std::collections::HashSet;

use md5::{Digest, Md5};

use super::Version;
use crate::Result;
use crate::data::canonical::{self, Tag};
use crate::data::hash::row_hash;
use crate::data::row::{Cell, Row};
use crate::data::time::Axis;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Strategy;

/// Gives new versions their keys from a sequence, in order (rule 3 of `docs/spec.md`).
/// `draw` is asked once, for them all.
pub(crate) fn number<'r, H: Host<Cell: 'r>>(
    cx: &Context<'_, H>,
    new: impl Iterator<Item = &'r mut Row<H::Cell>>,
    draw: impl FnOnce(usize) -> Result<Vec<i64>>,
) -> Result<()> {
    let Some(column) = cx.binding.sequence_column() else {
        return Ok(());
    };
    let new = Vec::from_iter(new);
    if !new.is_empty() {
        for (id, row) in draw(new.len())?.into_iter().zip(new) {
            row[column] = cx.integer_cell(column, id)?;
        }
    }
    Ok(())
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// Gives each new version its key, unless that comes from a sequence (rule 3).
    pub(super) fn assign_surrogate_keys(
        &self,
        stored: &[Version<C>],
        versions: &mut [Version<C>],
    ) -> Result<()> {
        let strategy = self.binding.spec.layout.strategy();
        let column = self.binding.marks.version_id;
        let Some(column) = column.filter(|_| strategy != Strategy::Sequence) else {
            return Ok(());
        };
        // A version that a splice moved keeps the key made from its old start, which may come up again.
        let may_clash = matches!(strategy, Strategy::Hash | Strategy::Md5) && versions.len() > 1;
        let bytes = |version: &Version<C>| version.row[column].canonical().to_vec();
        let mut taken = HashSet::new();
        if may_clash {
            taken.extend(versions.iter().filter(|it| it.origin.is_some()).map(bytes));
        }
        let mut earlier = None;
        for version in versions {
            let is_new = version.origin.is_none();
            for attempt in (0..).take_while(|_| is_new) {
                version.row[column] = match strategy {
                    Strategy::Sequence => return Ok(()),
                    Strategy::Hash => self.hashed_key(column, version, attempt)?,
                    Strategy::Md5 => self.md5_key(column, earlier, version, attempt)?,
                    Strategy::Natural => self.natural_key(column, stored, &version.row)?,
                };
                if !may_clash || taken.insert(bytes(version)) {
                    break;
                }
            }
            earlier = Some(&version.row[column]);
        }
        Ok(())
    }

    fn natural_key(&self, column: usize, stored: &[Version<C>], row: &[C]) -> Result<C> {
        let binding = self.binding;
        let printed = match binding.key[..] {
            [only] => self.convert(only, column, &row[only])?,
            _ => self.host.parse(column, &self.joined_key(row, |_| None)?)?,
        };
        let ty = &binding.columns[column].ty;
        let is_copy = matches!(binding.key[..], [only] if binding.columns[only].ty == *ty);
        // Release 0.1.0 printed the key where it should have cast it. Facts hold those ids, so such a key keeps its own.
        let is_kept = stored
            .last()
            .is_some_and(|old| old.row[column].same(&printed));
        if is_copy || is_kept || printed.is_null() || !ty.is_text() {
            return Ok(printed);
        }
        self.host.parse(column, &self.cast_key(row)?)
    }

    fn hashed_key(&self, column: usize, version: &Version<C>, attempt: i64) -> Result<C> {
        let mut bytes = Vec::with_capacity(64);
        for &part in &self.binding.key {
            bytes.extend_from_slice(version.row[part].canonical());
        }
        canonical::put_i64(&mut bytes, self.binding.axis.tag, version.from);
        if attempt > 0 {
            canonical::put_i64(&mut bytes, Tag::Integer, attempt);
        }
        self.hash_cell(column, row_hash(&bytes))
    }

    /// A tombstone hashes the `earlier` version's id in place of the key, and its time as a plain timestamp.
    fn md5_key(
        &self,
        column: usize,
        earlier: Option<&C>,
        version: &Version<C>,
        attempt: i64,
    ) -> Result<C> {
        let key = match earlier.filter(|_| version.deleted) {
            Some(closed) => self.text(column, closed)?.unwrap_or_default(),
            None => self.cast_key(&version.row)?,
        };
        let (axis, zone) = (self.binding.axis, &self.binding.zone);
        let time = match Axis::TIMESTAMP.cast(axis.tag, version.dated, zone) {
            Some(wall) if version.deleted => Axis::TIMESTAMP.sql_text(wall, zone),
            _ => self.show_time(version.dated),
        };
        let mut parts = vec![key, time];
        parts.extend((attempt > 0).then(|| attempt.to_string()));
        self.hash_cell(column, Md5::digest(parts.join("|")).into())
    }

    /// The key with each part as a cast gives it, which for `inet` and the like is not how it prints.
    fn cast_key(&self, row: &[C]) -> Result<String> {
        self.joined_key(row, |part| self.host.cast_text(part, &row[part]))
    }

    /// The key as `1|north`, with each part printed unless `text_of` spells it.
    fn joined_key(&self, row: &[C], text_of: impl Fn(usize) -> Option<String>) -> Result<String> {
        let printed = |part: usize| Ok(self.text(part, &row[part])?.unwrap_or_default());
        let text = |&part: &usize| text_of(part).map_or_else(|| printed(part), Ok);
        let texts: Result<Vec<_>> = self.binding.key.iter().map(text).collect();
        Ok(texts?.join("|"))
    }
}
