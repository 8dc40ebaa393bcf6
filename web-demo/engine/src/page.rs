//! A marked table, served a few keys at a time so that the page never holds a large one.

use std::collections::BTreeMap;
use std::ops::Range;

use scd2_core::binding::Role;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::marks::{Mark, Marked, MarkedSpan};
use crate::shown::{self, Cell};

const LANES_PER_PAGE: usize = 12;
const VERSIONS_PER_LANE: usize = 40;
/// An axis needs only the times near its ends.
const TIMES_AT_EACH_END: usize = 200;

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    page: usize,
    search: String,
    changed_only: bool,
}

#[derive(Serialize, Tsify)]
pub struct Paged<Item> {
    pub items: Vec<Item>,
    page: usize,
    pages: usize,
    total: usize,
}

impl<Item> Paged<Item> {
    pub fn of<T>(all: &[T], wanted: usize, size: usize, item: impl Fn(&T) -> Item) -> Self {
        let pages = all.len().div_ceil(size).max(1);
        let page = wanted.min(pages - 1);
        Self {
            items: all.iter().skip(page * size).take(size).map(item).collect(),
            page,
            pages,
            total: all.len(),
        }
    }
}

#[derive(Serialize, Tsify)]
pub struct Version {
    cells: Vec<Cell>,
    from: String,
    to: Cell,
    deleted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<Mark>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(flatten)]
    version: Version,
    /// Among its key's, from 1.
    number: usize,
    in_force: bool,
    /// Its cells before the step, if that rewrote any.
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Vec<Cell>>,
    /// The key's version before this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous: Option<Version>,
}

#[derive(Serialize, Tsify)]
pub struct Lane {
    key: Vec<Cell>,
    rows: Vec<Row>,
}

/// Some of one key's versions.
struct Slice<'a> {
    spans: &'a [MarkedSpan],
    positions: Range<usize>,
}

impl Slice<'_> {
    fn has(&self, test: impl Fn(&MarkedSpan) -> bool) -> bool {
        self.spans[self.positions.clone()].iter().any(test)
    }
}

impl Marked {
    /// `held` says of each row whether it holds at the time that is asked about.
    pub fn lanes(&self, filter: &Filter, held: Option<&[bool]>) -> Paged<Lane> {
        let is_in_force = |it: &MarkedSpan| {
            held.is_none_or(|held| it.mark != Some(Mark::Removed) && held[it.span.row])
        };
        let wanted = filter.search.trim().to_lowercase();
        let timelines = (self.timelines.iter()).filter(|it| it.is_changed || !filter.changed_only);
        let slices = timelines.flat_map(|timeline| {
            let spans = &self.spans[timeline.spans.clone()];
            let (count, starts) = (spans.len(), (0..).step_by(VERSIONS_PER_LANE));
            starts
                .take_while(move |&it| it < count)
                .map(move |start| Slice {
                    spans,
                    positions: start..count.min(start + VERSIONS_PER_LANE),
                })
        });
        let mut slices =
            Vec::from_iter(slices.filter(|it| it.has(|it| self.mentions(it, &wanted))));
        // Where all fit on one page, keys with no version then stay in the timeline, dimmed.
        if slices.len() > LANES_PER_PAGE {
            slices.retain(|it| it.has(is_in_force));
        }
        Paged::of(&slices, filter.page, LANES_PER_PAGE, |slice| {
            let spans = slice.spans;
            let row = |position: usize| {
                let own = &spans[position];
                let previous = position
                    .checked_sub(1)
                    .filter(|_| own.mark != Some(Mark::Removed));
                Row {
                    version: self.version(own),
                    number: position + 1,
                    in_force: is_in_force(own),
                    was: (own.was).map(|it| shown::row(&self.before.rows[it], &self.after.fields)),
                    previous: previous.map(|it| self.version(&spans[it])),
                }
            };
            Lane {
                key: self.after.key_cells(self.row(&spans[0])),
                rows: slice.positions.clone().map(row).collect(),
            }
        })
    }

    fn version(&self, it: &MarkedSpan) -> Version {
        Version {
            cells: shown::row(self.row(it), &self.after.fields),
            from: shown::time(&it.span.from).unwrap_or_else(|| "-infinity".to_owned()),
            to: shown::time(&it.span.to),
            deleted: it.span.deleted,
            mark: it.mark,
        }
    }

    fn mentions(&self, version: &MarkedSpan, wanted: &str) -> bool {
        let cells = self
            .row(version)
            .iter()
            .zip(&self.after.fields)
            .zip(&self.after.roles);
        let searched = cells.filter(|(_, role)| role.is_loaded() || **role == Role::Key);
        let mut texts = searched.filter_map(|((value, field), _)| shown::cell(value, &field.ty));
        wanted.is_empty() || texts.any(|it| it.to_lowercase().contains(wanted))
    }

    /// The earliest and the latest starts and ends.
    pub fn times(&self) -> Vec<String> {
        let mut times = BTreeMap::new();
        for time in self
            .spans
            .iter()
            .flat_map(|it| [&it.span.from, &it.span.to])
        {
            times.extend(time.time().map(|(_, ticks)| (ticks, time)));
        }
        let ends = times.values().take(TIMES_AT_EACH_END);
        let ends = ends.chain(times.values().rev().take(TIMES_AT_EACH_END));
        ends.filter_map(|it| shown::time(it)).collect()
    }
}
