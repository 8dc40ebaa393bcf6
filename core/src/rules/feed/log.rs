//! What the event log holds of one key, and how it is stored.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::binding::{Binding, EventColumns, Log};
use crate::data::canonical::{self, Tag};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::{Host, compare_rows};
use crate::rules::revision::{Revised, Revision};
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::portion::Correction;
use crate::spec::Ending;

/// The words of the column `scd2_event`. They are stored, so one may be added, but never changed.
const EVENTS: [(&str, Kind, Option<Ending>); 11] = [
    (ROW, Kind::Sent, None),
    ("close", Kind::Sent, Some(Ending::Close)),
    ("tombstone", Kind::Sent, Some(Ending::Tombstone)),
    ("seed row", Kind::Seed, None),
    ("seed close", Kind::Seed, Some(Ending::Close)),
    ("seed tombstone", Kind::Seed, Some(Ending::Tombstone)),
    ("frozen row", Kind::Frozen, None),
    ("frozen close", Kind::Frozen, Some(Ending::Close)),
    ("frozen tombstone", Kind::Frozen, Some(Ending::Tombstone)),
    // Format 2's words for rows whose effect only the versions show.
    ("original", Kind::Frozen, None),
    ("fill", Kind::Frozen, None),
];
const ROW: &str = "row";
const CORRECTION: &str = "correction";
const INFERRED: &str = "inferred";
/// Follows the word of each event up to the [`KeyLog::floor`].
const KEPT: &str = " kept";

pub(crate) struct KeyLog<C> {
    /// The source's rows, in order.
    pub rows: Vec<Event<C>>,
    /// In order of time.
    pub seeds: Vec<Event<C>>,
    /// In the order in which they were made.
    pub corrections: Vec<LoggedCorrection<C>>,
    /// The key and the start of the inferred member that its history began with.
    pub member: Option<Event<C>>,
    /// The time of the last event that a pruning kept. Older rows are skipped.
    pub floor: Option<Time>,
}

#[derive(Clone)]
pub(crate) struct LoggedCorrection<C> {
    pub correction: Correction<C>,
    /// Its end; or if it has none, the time after which the first row ends it.
    pub time: Time,
    pub number: u32,
    pub origin: Option<usize>,
}

/// What a correction's row has in the column `scd2_unchanged`.
#[derive(Serialize, Deserialize)]
struct Terms {
    number: u32,
    columns: Vec<String>,
    from: Time,
    to: Option<Time>,
}

/// The order of a key's source rows. Two that are equal in it claim the same place.
pub(super) fn order<H: Host>(
    cx: &Context<'_, H>,
    a: &Event<H::Cell>,
    b: &Event<H::Cell>,
) -> Ordering {
    let binding = cx.binding;
    let by_position = compare_rows(cx.host, &binding.position, &a.row, &b.row);
    // Rows that were logged before the spec had a position have none.
    if by_position.is_ne() || binding.position.iter().any(|&it| !a.row[it].is_null()) {
        return by_position;
    }
    // A seed's time column may be NULL, or hold a later row's time. Any row of its instant outranks it then.
    let is_dated = |event: &Event<H::Cell>| {
        (binding.time).is_none_or(|it| cx.time(&event.row[it]) == Some(event.time))
    };
    (a.time.cmp(&b.time))
        .then_with(|| is_dated(a).cmp(&is_dated(b)))
        .then_with(|| compare_rows(cx.host, &binding.order, &a.row, &b.row))
}

/// Under `position`, a row that is dated before its predecessor takes its predecessor's time.
pub(super) fn follow_position<H: Host>(cx: &Context<'_, H>, rows: &mut [Event<H::Cell>]) {
    if cx.binding.position.is_empty() {
        return;
    }
    let mut latest = Time::MIN;
    for event in rows {
        let own = cx.binding.time.and_then(|it| cx.time(&event.row[it]));
        latest = latest.max(own.unwrap_or(event.time));
        event.time = latest;
    }
}

/// Whether a logged row is a source row just as it was sent, so that sending it again says nothing.
pub(crate) fn is_verbatim<'c>(
    binding: &Binding,
    own: EventColumns,
    cell: impl Fn(usize) -> &'c [u8],
) -> bool {
    let mut markers = binding.unchanged_markers.iter();
    canonical::as_text(cell(own.kind)) == Some(ROW)
        && canonical::is_null(cell(own.unchanged))
        && markers.all(|(column, marker)| cell(*column) != marker.canonical())
}

/// The log's own columns.
#[derive(Clone, Copy)]
struct Layout<'a> {
    binding: &'a Binding,
    log: &'a Log,
    own: EventColumns,
}

impl<'a> Layout<'a> {
    fn of(binding: &'a Binding) -> Option<Self> {
        let (log, own) = binding.event_log()?;
        Some(Self { binding, log, own })
    }

    fn name(&self, column: usize, era: u32) -> &'a str {
        (self.binding.lineage).name_in(&self.binding.columns[column].name, era)
    }

    fn names(&self, columns: &[usize], era: u32) -> Vec<String> {
        columns
            .iter()
            .map(|&it| self.name(it, era).to_owned())
            .collect()
    }

    /// Those of the columns named that are still loaded.
    fn columns(&self, names: &[String], era: u32) -> Vec<usize> {
        let is_named = |&column: &usize| names.iter().any(|it| it == self.name(column, era));
        self.binding
            .loaded
            .iter()
            .copied()
            .filter(is_named)
            .collect()
    }
}

impl<C: Cell> KeyLog<C> {
    pub fn empty() -> Self {
        Self {
            rows: Vec::new(),
            seeds: Vec::new(),
            corrections: Vec::new(),
            member: None,
            floor: None,
        }
    }

    pub fn read<H: Host<Cell = C>>(cx: &Context<'_, H>, rows: &[Row<C>]) -> Self {
        let mut log = Self::empty();
        log.read_rows(cx, rows);
        follow_position(cx, &mut log.rows);
        log
    }

    fn read_rows<H: Host<Cell = C>>(&mut self, cx: &Context<'_, H>, rows: &[Row<C>]) {
        let Some(layout) = Layout::of(cx.binding) else {
            return;
        };
        for (origin, row) in rows.iter().enumerate() {
            self.read_row(cx, layout, origin, row);
        }
        // A store gives its rows in any order, and a former tie-break may have told some apart.
        self.rows.sort_by(|a, b| {
            let bytes = |it: &Event<C>, column: usize| it.row[column].canonical().to_vec();
            order(cx, a, b).then(a.era.cmp(&b.era)).then_with(|| {
                let columns = cx.binding.logged().into_iter();
                (columns.clone().map(|it| bytes(a, it))).cmp(columns.map(|it| bytes(b, it)))
            })
        });
        self.seeds.sort_by_key(|it| it.time);
        self.corrections.sort_by_key(|it| it.number);
    }

    /// Reads the whole instants among some of a key's newest rows. `None` if it has none.
    pub fn read_newest<H: Host<Cell = C>>(cx: &Context<'_, H>, rows: &[Row<C>]) -> Option<Self> {
        let time = |row: &Row<C>| cx.logged_time(row);
        let oldest = rows.iter().map(time).min()?;
        // The oldest instant may be there in part.
        let whole = Vec::from_iter(rows.iter().filter(|row| time(row) > oldest).cloned());
        let mut log = Self::empty();
        log.read_rows(cx, &whole);
        Some(log)
    }

    fn read_row<H: Host<Cell = C>>(
        &mut self,
        cx: &Context<'_, H>,
        layout: Layout<'_>,
        origin: usize,
        row: &Row<C>,
    ) -> Option<()> {
        let text = |column: usize| canonical::as_text(row[column].canonical());
        let (word, time) = (text(layout.own.kind)?, cx.time(&row[layout.log.time])?);
        let era = canonical::as_i64(row[layout.log.era].canonical(), Tag::Integer);
        let era = era.and_then(|it| u32::try_from(it).ok()).unwrap_or(0);
        let (details, origin) = (text(layout.own.unchanged), Some(origin));
        if word == CORRECTION {
            let terms: Terms = serde_json::from_str(details?).ok()?;
            let correction = Correction {
                row: row.clone(),
                columns: layout.columns(&terms.columns, era),
                from: terms.from,
                to: terms.to,
            };
            let number = terms.number;
            self.corrections.push(LoggedCorrection {
                correction,
                time,
                number,
                origin,
            });
            return Some(());
        }
        let names: Option<Vec<String>> = details.and_then(|list| serde_json::from_str(list).ok());
        let event = Event {
            pinned: canonical::as_bool(row[layout.own.pinned].canonical()) == Some(true),
            unchanged: names.map_or(Vec::new(), |names| layout.columns(&names, era)),
            origin,
            ..Event::new(Kind::Sent, row.clone(), time, era)
        };
        if word == INFERRED {
            self.member = Some(event);
            return Some(());
        }
        let bare = word.strip_suffix(KEPT);
        self.floor = self.floor.max(bare.map(|_| time));
        let (_, kind, ending) = EVENTS.into_iter().find(|it| it.0 == bare.unwrap_or(word))?;
        let list = if kind == Kind::Seed {
            &mut self.seeds
        } else {
            &mut self.rows
        };
        list.push(Event {
            kind,
            ending,
            ..event
        });
        Some(())
    }

    /// The time of the newest row or seed.
    pub fn newest(&self) -> Option<Time> {
        [self.rows.last(), self.seeds.last()]
            .into_iter()
            .flatten()
            .map(|it| it.time)
            .max()
    }

    /// The rows and the seeds, in order. A row outranks a seed in its place.
    pub fn events<H: Host<Cell = C>>(&self, cx: &Context<'_, H>) -> Vec<&Event<C>> {
        let mut events = Vec::from_iter(self.seeds.iter().chain(&self.rows));
        if !self.seeds.is_empty() {
            match cx.binding.position.is_empty() {
                true => events.sort_by(|a, b| order(cx, a, b)),
                false => events.sort_by_key(|it| it.time),
            }
        }
        events
    }

    /// The first time from this one on at which the key exists by a row's word.
    pub fn first_row<H: Host<Cell = C>>(&self, cx: &Context<'_, H>, from: Time) -> Option<Time> {
        let events = self.events(cx);
        let instants = events.chunk_by(|a, b| a.time == b.time);
        (instants.flat_map(<[_]>::last))
            .find(|it| it.ending.is_none() && it.time >= from)
            .map(|it| it.time)
    }

    /// The corrections, each with the end that the rows give it.
    pub fn spans(&self) -> Vec<Correction<C>> {
        let ended = |logged: &LoggedCorrection<C>| {
            let later = self.rows.partition_point(|it| it.time <= logged.time);
            Correction {
                to: (logged.correction.to).or(self.rows.get(later).map(|it| it.time)),
                ..logged.correction.clone()
            }
        };
        self.corrections.iter().map(ended).collect()
    }

    /// The edits that make the rows that it was read from say what it says now.
    pub fn revise<H: Host<Cell = C>>(
        self,
        cx: &Context<'_, H>,
        before: Vec<Row<C>>,
    ) -> Result<Revision<C>> {
        let Some(layout) = Layout::of(cx.binding) else {
            return Ok(Revision::default());
        };
        let mut after = Vec::with_capacity(self.rows.len() + self.seeds.len());
        for event in self.seeds.into_iter().chain(self.rows) {
            let is_its = |it: &(_, _, _)| (it.1, it.2) == (event.kind, event.ending);
            let word = EVENTS.into_iter().find(is_its).map_or(ROW, |it| it.0);
            after.push(match Some(event.time) <= self.floor {
                true => event_row(cx, layout, event, &format!("{word}{KEPT}"))?,
                false => event_row(cx, layout, event, word)?,
            });
        }
        if let Some(member) = self.member {
            after.push(event_row(cx, layout, member, INFERRED)?);
        }
        for logged in self.corrections {
            after.push(correction_row(cx, layout, logged)?);
        }
        Ok(Revision::whole(before, after))
    }
}

/// A logged row's values never change. Only its word, its time and its pin can.
fn event_row<H: Host>(
    cx: &Context<'_, H>,
    layout: Layout<'_>,
    event: Event<H::Cell>,
    word: &str,
) -> Result<Revised<H::Cell>> {
    let (log, own) = (layout.log, layout.own);
    let mut revised = Revised::new(event.row, event.origin);
    let Revised { row, changed, .. } = &mut revised;
    let is_new = event.origin.is_none();
    if is_new {
        row[log.era] = era_cell(cx, log, event.era)?;
        row[own.unchanged] = match event.unchanged.is_empty() {
            true => H::Cell::NULL,
            false => json_cell(
                cx,
                own.unchanged,
                &layout.names(&event.unchanged, event.era),
            )?,
        };
    }
    let mut note = |column| changed.extend((!is_new).then_some(column));
    if is_new || canonical::as_text(row[own.kind].canonical()) != Some(word) {
        row[own.kind] = cx.host.parse(own.kind, word)?;
        note(own.kind);
    }
    if is_new || cx.time(&row[log.time]) != Some(event.time) {
        row[log.time] = cx.time_cell(log.time, cx.binding.axis, event.time)?;
        note(log.time);
    }
    if row[own.pinned].is_null() == event.pinned {
        row[own.pinned] = match event.pinned {
            true => cx.host.parse(own.pinned, "true")?,
            false => H::Cell::NULL,
        };
        note(own.pinned);
    }
    Ok(revised)
}

fn correction_row<H: Host>(
    cx: &Context<'_, H>,
    layout: Layout<'_>,
    logged: LoggedCorrection<H::Cell>,
) -> Result<Revised<H::Cell>> {
    let Correction {
        mut row,
        columns,
        from,
        to,
    } = logged.correction;
    if logged.origin.is_none() {
        let (log, own, era) = (layout.log, layout.own, cx.binding.lineage.era);
        let (number, columns) = (logged.number, layout.names(&columns, era));
        row[own.kind] = cx.host.parse(own.kind, CORRECTION)?;
        row[own.unchanged] = json_cell(
            cx,
            own.unchanged,
            &Terms {
                number,
                columns,
                from,
                to,
            },
        )?;
        row[log.time] = cx.time_cell(log.time, cx.binding.axis, logged.time)?;
        row[log.era] = era_cell(cx, log, era)?;
    }
    Ok(Revised::new(row, logged.origin))
}

fn era_cell<H: Host>(cx: &Context<'_, H>, log: &Log, era: u32) -> Result<H::Cell> {
    match era {
        0 => Ok(H::Cell::NULL),
        _ => cx.integer_cell(log.era, era.into()),
    }
}

fn json_cell<H: Host>(
    cx: &Context<'_, H>,
    column: usize,
    value: &impl Serialize,
) -> Result<H::Cell> {
    (cx.host).parse(column, &serde_json::json!(value).to_string())
}
