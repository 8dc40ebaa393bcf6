//! Events as the rows of the event log.

use super::events::{self, Event};
use super::note::read_era;
use crate::Result;
use crate::binding::{Binding, EventColumns, Log};
use crate::data::canonical::{self, Tag};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::rules::revision::{Revised, Revision};
use crate::spec::Ending;

/// An event's ending and whether it supplements another, with the word for that.
const KINDS: [((Option<Ending>, bool), &str); 4] = [
    ((None, false), "row"),
    ((None, true), "fill"),
    ((Some(Ending::Close), false), "close"),
    ((Some(Ending::Tombstone), false), "tombstone"),
];

/// Follows the kind of each event up to the [`KeyLog::floor`].
const KEPT: &str = " kept";
const ORIGINAL: &str = "original";
const INFERRED: &str = "inferred";

/// What the log holds of one key.
#[derive(Clone)]
pub(super) struct KeyLog<C> {
    /// In order.
    pub events: Vec<Event<C>>,
    /// Rows as they were sent, which a correction has rewritten. They have no effect.
    pub originals: Vec<Event<C>>,
    /// The key and the start of the inferred member that its history began with.
    pub inferred: Option<Event<C>>,
    /// The time of the last event that a pruning kept. Older rows are skipped.
    pub floor: Option<Time>,
}

/// Whether a logged row is a source row of this era just as it was sent, so that sending it again says nothing.
pub(crate) fn is_verbatim<'c>(
    binding: &Binding,
    (log, own): (&Log, EventColumns),
    cell: impl Fn(usize) -> &'c [u8],
) -> bool {
    let era = canonical::as_i64(cell(log.era), Tag::Integer).unwrap_or(0);
    let mut markers = binding.unchanged_markers.iter();
    canonical::as_text(cell(own.kind)) == Some(KINDS[0].1)
        && era == i64::from(binding.era().number)
        && canonical::is_null(cell(own.unchanged))
        && markers.all(|(column, marker)| cell(*column) != marker.canonical())
}

pub(super) fn read<H: Host>(
    cx: &Context<'_, H>,
    (log, own): (&Log, EventColumns),
    rows: &[Row<H::Cell>],
) -> KeyLog<H::Cell> {
    let binding = cx.binding;
    let (mut originals, mut inferred) = (Vec::new(), None);
    let read = |(origin, row): (usize, &Row<H::Cell>)| {
        let text = |column: usize| canonical::as_text(row[column].canonical());
        let word = text(own.kind)?;
        let kind = word.strip_suffix(KEPT).unwrap_or(word);
        let known = KINDS.into_iter().find(|(_, name)| kind == *name);
        let (ending, supplements) = known.unwrap_or(KINDS[0]).0;
        let era = binding.era_numbered(read_era(log, row).unwrap_or(0));
        let names: Vec<String> = text(own.unchanged)
            .and_then(|list| serde_json::from_str(list).ok())
            .unwrap_or_default();
        let unchanged = era.names.iter().filter(|(name, _)| names.contains(name));
        let mut unchanged: Vec<usize> = unchanged.map(|(_, column)| *column).collect();
        unchanged.sort_unstable();
        let event = Event {
            is_kept: kind != word,
            pinned: canonical::as_bool(row[own.pinned].canonical()) == Some(true),
            unchanged,
            supplements,
            origin: Some(origin),
            ..Event::new(row.clone(), cx.time(&row[log.time])?, ending, era.number)
        };
        match kind {
            ORIGINAL => originals.push(event),
            INFERRED => inferred = Some(event),
            _ => return known.map(|_| event),
        }
        None
    };
    let mut events: Vec<_> = rows.iter().enumerate().filter_map(read).collect();
    // Rows that the present tie-break cannot tell apart keep the order of their own eras.
    events.sort_by(|a, b| {
        let tie_break = &binding.era_numbered(a.era).tie_break;
        events::order(cx, a, b)
            .then(a.era.cmp(&b.era))
            .then_with(|| compare_rows(cx.host, tie_break, &a.row, &b.row))
    });
    KeyLog {
        floor: events.iter().rfind(|it| it.is_kept).map(|it| it.time),
        events,
        originals,
        inferred,
    }
}

/// The edits that make the logged rows hold these events.
pub(super) fn revise<H: Host>(
    cx: &Context<'_, H>,
    (log, own): (&Log, EventColumns),
    before: Vec<Row<H::Cell>>,
    kept: KeyLog<H::Cell>,
) -> Result<Revision<H::Cell>> {
    let optional = |column, text: Option<String>| {
        text.map_or(Ok(H::Cell::NULL), |text| cx.host.parse(column, &text))
    };
    let revised = |(event, inert): (Event<H::Cell>, Option<&str>)| {
        let is_kept = inert.is_none() && Some(event.time) <= kept.floor;
        let (mut row, origin) = (event.row, event.origin.filter(|_| event.is_kept == is_kept));
        if origin.is_none() {
            let is_its = |(kind, _): &(_, _)| *kind == (event.ending, event.supplements);
            let kind = inert.or(KINDS.into_iter().find(is_its).map(|(_, name)| name));
            let kind = kind.unwrap_or_default();
            let names = cx.binding.era_numbered(event.era).names.iter();
            let names = names.filter(|(_, column)| event.unchanged.contains(column));
            let names = (!event.unchanged.is_empty())
                .then(|| serde_json::Value::from_iter(names.map(|it| it.0.as_str())).to_string());
            row[log.time] = cx.time_cell(log.time, cx.binding.axis, event.time)?;
            row[log.era] = match event.era {
                0 => H::Cell::NULL,
                era => cx.integer_cell(log.era, era.into())?,
            };
            row[own.kind] = match is_kept {
                true => cx.host.parse(own.kind, &format!("{kind}{KEPT}"))?,
                false => cx.host.parse(own.kind, kind)?,
            };
            row[own.pinned] = optional(own.pinned, event.pinned.then(|| "true".to_owned()))?;
            row[own.unchanged] = optional(own.unchanged, names)?;
        }
        Ok(Revised::new(row, origin))
    };
    let events = kept.events.into_iter().filter(|it| !it.is_implied);
    let all = (events.map(|it| (it, None)))
        .chain(kept.originals.into_iter().map(|it| (it, Some(ORIGINAL))))
        .chain(kept.inferred.map(|it| (it, Some(INFERRED))));
    let after = all.map(revised).collect::<Result<_>>()?;
    Ok(Revision::whole(before, after))
}
