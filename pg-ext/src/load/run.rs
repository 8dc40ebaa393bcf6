//! The middle of a load, which a plan shares: sift, sort and decide.

use scd2_core::Result;
use scd2_core::load::{Key, Load, Sift, Step, Sweep};
use scd2_core::revision::Decision;

use super::pushdown::Pushdown;
use super::{read, sift};
use crate::cells::{Cell, Columns, Cx};
use crate::dimension::Dimension;
use crate::groups::{Group, Groups};
use crate::pg::{self, Progress, Relation};
use crate::sequence::Sequence;

/// The rows that survived the sift, sorted, and what they are to be decided against.
pub(super) struct Run<'a> {
    columns: &'a Columns<'a>,
    /// Absent where nothing is stored yet.
    stored: Option<&'a Dimension<'a>>,
    groups: Groups,
    progress: &'a Progress,
    pub looked_up: u64,
}

impl<'a> Run<'a> {
    pub fn read(
        load: &mut Load<'_>,
        columns: &'a Columns<'a>,
        dimension: Option<&'a Dimension<'a>>,
        sources: &[Relation],
        progress: &'a Progress,
    ) -> Result<Self> {
        let binding = columns.binding;
        let filled = dimension
            .map(|it| it.target.is_empty().map(|empty| (!empty).then_some(it)))
            .transpose()?
            .flatten();
        let has_events = dimension
            .and_then(|it| it.log.as_ref())
            .map(|log| log.is_empty())
            .transpose()?
            == Some(false);
        let fed = (0..binding.columns.len()).filter(|&column| {
            binding.columns[column].source.is_some() && Some(column) != binding.watermark
        });
        let mut groups = match filled {
            Some(dimension) => Groups::new(columns, fed, dimension.target.probes)?,
            None => Groups::for_empty_target(columns, fed)?,
        };
        match filled {
            None => load.start_empty(),
            Some(dimension) if load.seeds_watermarks() => read::seed_watermarks(load, dimension)?,
            Some(_) => {}
        }

        if let Some(dimension) = filled.filter(|_| load.weighs_changes()) {
            load.set_open_keys(sift::count_live_keys(dimension)?);
        }

        let pushdown = filled
            .filter(|it| !has_events || !it.columns.binding.era().is_ahead_of(0))
            .map(|it| Pushdown::new(load, it, sources));
        match pushdown.transpose()?.flatten() {
            Some(pushdown) => pushdown.read(load, &mut groups, progress)?,
            None => read_here(load, columns, filled, sources, &mut groups, progress)?,
        }
        progress.phase("sorting");
        Ok(Self {
            columns,
            stored: filled.or(dimension.filter(|_| has_events)),
            groups,
            progress,
            looked_up: 0,
        })
    }

    /// Decides every key, a batch at a time, and hands each batch on unless the load is already refused.
    pub fn decide(
        &mut self,
        load: &mut Load<'_>,
        sequence: Option<&Sequence>,
        explains: bool,
        mut take: impl for<'b> FnMut(
            &'b Cx<'b>,
            &[Decision<Cell<'b>>],
            Vec<Step<Cell<'b>>>,
        ) -> Result<()>,
    ) -> Result<()> {
        while self.columns.batch(sequence, |cx| {
            let mut batch = self.groups.next_batch(cx)?;
            let (keys, mut rows) = (
                batch.len(),
                batch.iter().map(|group| group.rows.len()).sum(),
            );
            self.progress.advance(rows as u64);
            batch.retain(|group| !load.settles(cx, &group.hashes, &group.rows));
            let mut stored = self
                .stored
                .map(|it| it.fetch(cx, &batch.iter().map(Group::key).collect::<Vec<_>>()))
                .transpose()?
                .into_iter()
                .flatten();
            self.looked_up += batch.len() as u64;
            let (mut decisions, mut steps) = (Vec::with_capacity(batch.len()), Vec::new());
            for group in batch {
                pg::check_memory();
                let key = Key {
                    incoming: group.rows,
                    ..stored.next().unwrap_or_default()
                };
                rows += key.stored.len() + key.logged.len();
                decisions.push(load.decide(cx, key, explains.then_some(&mut steps))?);
            }
            if !load.is_refused() {
                take(cx, &decisions, steps)?;
            }
            self.groups.weigh(cx, keys, rows);
            Ok(keys > 0)
        })? {}
        Ok(())
    }
}

/// Reads the sources on this server, and leaves in `groups` every key that needs deciding.
fn read_here(
    load: &mut Load<'_>,
    columns: &Columns<'_>,
    stored: Option<&Dimension<'_>>,
    sources: &[Relation],
    groups: &mut Groups,
    progress: &Progress,
) -> Result<()> {
    progress.phase("reading the target");
    let mut sift = stored
        .map(|dimension| sift::of_live_versions(load, dimension, &sources[0], groups, progress))
        .transpose()?
        .flatten();
    progress.phase("reading the source");
    for source in sources.iter().enumerate() {
        read::source(load, columns, source, sift.as_mut(), groups, progress)?;
    }
    match (stored, load.sweep(), &mut sift) {
        (Some(dimension), Sweep::All, _) => dimension.mark_all_keys(groups)?,
        (Some(dimension), Sweep::Live, Some(sift)) => {
            sift::mark_missing(load, dimension, sift, groups)?
        }
        _ => {}
    }
    if let Some((rows, keys)) = sift.as_ref().map(Sift::settled) {
        load.count_sifted(rows, keys);
    }
    Ok(())
}
