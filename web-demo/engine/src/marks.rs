//! Marks what differs between the table before a step and after it. The engine alone decides what changes.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use scd2_core::Value;
use scd2_core::binding::Role;
use scd2_core::data::row::Cell as _;
use scd2_core::memory::Span;
use serde::Serialize;
use tsify::Tsify;

use crate::snapshot::Snapshot;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Added,
    Spliced,
    Ended,
    Reopened,
    Overwritten,
    Removed,
}

pub struct MarkedSpan {
    /// Its row is among the earlier ones if it was removed.
    pub span: Span,
    pub mark: Option<Mark>,
    /// The earlier row that it was, if that differs.
    pub was: Option<usize>,
}

pub struct MarkedTimeline {
    /// Among the marked spans.
    pub spans: Range<usize>,
    pub is_changed: bool,
}

/// A row, as far as its key goes.
struct Keyed<'a> {
    row: &'a [Value],
    key: &'a [usize],
}

impl<'a> Keyed<'a> {
    fn of(table: &'a Snapshot, timeline: &Range<usize>) -> Self {
        Self {
            row: &table.rows[table.spans[timeline.start].row],
            key: &table.key,
        }
    }

    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.key.iter().map(|&it| self.row[it].canonical())
    }
}

impl Hash for Keyed<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().for_each(|it| state.write(it));
    }
}

impl PartialEq for Keyed<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parts().eq(other.parts())
    }
}

impl Eq for Keyed<'_> {}

pub struct Marked {
    pub before: Rc<Snapshot>,
    pub after: Rc<Snapshot>,
    pub spans: Vec<MarkedSpan>,
    pub timelines: Vec<MarkedTimeline>,
}

/// A way to recognise a version after a step. A surrogate key may be absent, or not unique.
#[derive(Clone, Copy)]
enum Identity {
    WholeRow,
    IdAndStart(usize),
    Id(usize),
    Start,
}

impl Identity {
    /// Surest first.
    fn all(roles: &[Role]) -> Vec<Self> {
        match roles.iter().position(|it| *it == Role::VersionId) {
            Some(id) => vec![Self::WholeRow, Self::IdAndStart(id), Self::Id(id)],
            None => vec![Self::WholeRow, Self::Start],
        }
    }

    fn of<'a>(self, span: &'a Span, table: &'a Snapshot) -> Vec<&'a [u8]> {
        let row = &table.rows[span.row];
        match self {
            Self::WholeRow => row.iter().map(Value::canonical).collect(),
            Self::IdAndStart(id) => vec![row[id].canonical(), span.from.canonical()],
            Self::Id(id) => vec![row[id].canonical()],
            Self::Start => vec![span.from.canonical()],
        }
    }
}

impl Marked {
    pub fn new(before: &Rc<Snapshot>, after: Rc<Snapshot>) -> Self {
        let before = before.aligned_with(&after);
        let mut marked = Self {
            before: before.clone(),
            after: after.clone(),
            spans: Vec::with_capacity(after.spans.len()),
            timelines: Vec::with_capacity(after.timelines.len()),
        };
        let earlier = before.timelines.iter();
        let mut unseen: HashMap<_, _> = earlier
            .map(|it| (Keyed::of(&before, it), it.clone()))
            .collect();
        for timeline in &after.timelines {
            let old = unseen
                .remove(&Keyed::of(&after, timeline))
                .unwrap_or_default();
            marked.add_timeline(&after.spans[timeline.clone()], &before.spans[old]);
        }
        let mut gone = Vec::from_iter(unseen.into_values());
        gone.sort_by_key(|it| it.start);
        (gone.into_iter()).for_each(|it| marked.add_timeline(&[], &before.spans[it]));
        marked
    }

    pub fn row(&self, version: &MarkedSpan) -> &[Value] {
        match version.mark {
            Some(Mark::Removed) => &self.before.rows[version.span.row],
            _ => &self.after.rows[version.span.row],
        }
    }

    fn is_same(&self, now: &Span, old: &Span) -> bool {
        self.after.rows[now.row] == self.before.rows[old.row]
    }

    /// For each of the present versions, its position among the old.
    fn partners(&self, now: &[Span], old: &[Span]) -> Vec<Option<usize>> {
        let untouched = now
            .iter()
            .zip(old)
            .take_while(|(a, b)| self.is_same(a, b))
            .count();
        let mut partners = Vec::from_iter((0..now.len()).map(|it| (it < untouched).then_some(it)));
        if untouched == old.len() {
            return partners;
        }
        let mut is_taken = Vec::from_iter((0..old.len()).map(|it| it < untouched));
        for identity in Identity::all(&self.after.roles) {
            let free = (0..old.len()).filter(|&it| !is_taken[it]);
            let mut free: HashMap<_, _> = free
                .map(|it| (identity.of(&old[it], &self.before), it))
                .collect();
            for (span, partner) in now.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
                *partner = free.remove(&identity.of(span, &self.after));
                partner.iter().for_each(|&it| is_taken[it] = true);
            }
        }
        partners
    }

    fn add_timeline(&mut self, now: &[Span], old: &[Span]) {
        let partners = self.partners(now, old);
        let (last_kept, mut is_kept) = (
            partners.iter().rposition(Option::is_some),
            vec![false; old.len()],
        );
        let start = self.spans.len();
        for (position, (span, partner)) in now.iter().zip(partners).enumerate() {
            partner.iter().for_each(|&it| is_kept[it] = true);
            let partner = partner.map(|it| &old[it]);
            let mark = match partner {
                None if Some(position) < last_kept => Some(Mark::Spliced),
                None => Some(Mark::Added),
                Some(old) if self.is_same(span, old) => None,
                Some(old) if span.to == old.to => Some(Mark::Overwritten),
                Some(_) if span.to.is_null() => Some(Mark::Reopened),
                Some(_) => Some(Mark::Ended),
            };
            let (span, was) = (span.clone(), mark.and(partner).map(|it| it.row));
            self.spans.push(MarkedSpan { span, mark, was });
        }
        let removed = old.iter().zip(is_kept).filter(|it| !it.1);
        self.spans.extend(removed.map(|(span, _)| MarkedSpan {
            span: span.clone(),
            mark: Some(Mark::Removed),
            was: None,
        }));
        self.timelines.push(MarkedTimeline {
            is_changed: self.spans[start..].iter().any(|it| it.mark.is_some()),
            spans: start..self.spans.len(),
        });
    }
}
