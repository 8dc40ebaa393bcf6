//! A key's log as rows of the event log, and the way back.

use serde::{Deserialize, Serialize};

use super::log::{KeyLog, LoggedCorrection, follow_position, order};
use crate::Result;
use crate::binding::{Binding, EventColumns, Log};
use crate::data::canonical::{self, Tag};
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;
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

/// What a correction's row has in the column `scd2_unchanged`.
#[derive(Serialize, Deserialize)]
struct Terms {
    number: u32,
    columns: Vec<String>,
    from: Time,
    to: Option<Time>,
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

    /// The edits that make the rows that it was read from say what it says now.
    pub fn to_edits<H: Host<Cell = C>>(
        self,
        cx: &Context<'_, H>,
        before: Vec<Row<C>>,
    ) -> Result<KeyEdits<C>> {
        let Some(layout) = Layout::of(cx.binding) else {
            return Ok(KeyEdits::default());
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
        Ok(KeyEdits::whole(before, after))
    }
}

/// A logged row's values never change. Only its word, its time and its pin can.
fn event_row<H: Host>(
    cx: &Context<'_, H>,
    layout: Layout<'_>,
    event: Event<H::Cell>,
    word: &str,
) -> Result<EditedRow<H::Cell>> {
    let (log, own) = (layout.log, layout.own);
    let mut edited = EditedRow::new(event.row, event.origin);
    let EditedRow { row, changed, .. } = &mut edited;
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
    Ok(edited)
}

fn correction_row<H: Host>(
    cx: &Context<'_, H>,
    layout: Layout<'_>,
    logged: LoggedCorrection<H::Cell>,
) -> Result<EditedRow<H::Cell>> {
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
    Ok(EditedRow::new(row, logged.origin))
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
