//! A key's log as rows of the event log, and the way back.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::log::{KeyLog, LoggedCorrection};
use crate::Result;
use crate::binding::{Binding, EventColumns, Log};
use crate::data::canonical::{self, Tag};
use crate::data::row::{Cell, Row};
use crate::data::time::{Span, Time};
use crate::rules::context::Context;
use crate::rules::edits::{EditedRow, KeyEdits};
use crate::rules::host::Host;
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::portion::{Claim, Correction};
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
/// Follows the word of each event up to the [`KeyLog::pruned_to`].
const KEPT: &str = " kept";

/// What a correction's row has in the column `scd2_unchanged`.
#[derive(Serialize, Deserialize)]
struct Terms {
    number: u32,
    columns: Vec<String>,
    from: Time,
    to: Option<Time>,
    #[serde(default)]
    claim: Claim,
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

impl<'a, C: Cell, H: Host<Cell = C>> KeyLog<'a, H> {
    pub fn read(cx: &'a Context<'a, H>, rows: &[Row<C>]) -> Self {
        let mut log = Self::read_rows(cx, rows.iter());
        cx.follow_position(&mut log.rows);
        log
    }

    /// Reads the whole instants among some of a key's newest rows. The oldest may be there in part.
    pub fn read_newest(cx: &'a Context<'a, H>, rows: &[Row<C>]) -> Self {
        let oldest = rows.iter().map(|row| cx.logged_time(row)).min().flatten();
        Self::read_rows(cx, rows.iter().filter(|row| cx.logged_time(row) > oldest))
    }

    fn read_rows<'r>(cx: &'a Context<'a, H>, rows: impl Iterator<Item = &'r Row<C>>) -> Self
    where
        C: 'r,
    {
        let (mut log, columns) = (Self::empty(cx), cx.binding.logged());
        for (origin, row) in rows.enumerate() {
            log.read_row(origin, row);
        }
        // A store gives its rows in any order, and a former tie-break may have told some apart.
        log.rows.sort_by(|a, b| {
            let [ours, theirs] = [a, b].map(|it| columns.iter().map(|&at| it.row[at].canonical()));
            cx.order(a, b)
                .then(a.era.cmp(&b.era))
                .then_with(|| ours.cmp(theirs))
        });
        log.seeds.sort_by_key(|it| it.time);
        log.corrections.sort_by_key(|it| it.number);
        log
    }

    fn read_row(&mut self, origin: usize, row: &Row<C>) -> Option<()> {
        let (binding, (log, own)) = (self.cx.binding, self.cx.binding.event_log()?);
        let text = |column: usize| canonical::as_text(row[column].canonical());
        let (word, time) = (text(own.kind)?, self.cx.time(&row[log.time])?);
        let era = canonical::as_i64(row[log.era].canonical(), Tag::Integer);
        let era = era.and_then(|it| u32::try_from(it).ok()).unwrap_or(0);
        let (details, origin) = (text(own.unchanged), Some(origin));
        // Those of the columns named that are still loaded.
        let columns_named = |names: Vec<String>| {
            let is_named = |&it: &usize| names.iter().any(|name| name == binding.name_in(it, era));
            Vec::from_iter(binding.loaded.iter().copied().filter(is_named))
        };
        if word == CORRECTION {
            let Terms {
                number,
                columns,
                from,
                to,
                claim,
            } = serde_json::from_str(details?).ok()?;
            let (row, columns, span) = (row.clone(), columns_named(columns), Span { from, to });
            let correction = Correction {
                row,
                columns,
                span,
                claim,
            };
            self.corrections.push(LoggedCorrection {
                correction,
                time,
                number,
                origin,
            });
            return Some(());
        }
        let names = details.and_then(|list| serde_json::from_str(list).ok());
        let mut event = Event {
            pinned: canonical::as_bool(row[own.pinned].canonical()) == Some(true),
            unchanged: names.map_or(Vec::new(), columns_named),
            origin,
            ..Event::new(Kind::Sent, row.clone(), time, era)
        };
        if word == INFERRED {
            self.member = Some(event);
            return Some(());
        }
        let bare = word.strip_suffix(KEPT);
        self.pruned_to = self.pruned_to.max(bare.map(|_| time));
        (_, event.kind, event.ending) = *EVENTS.iter().find(|it| it.0 == bare.unwrap_or(word))?;
        match event.kind {
            Kind::Seed => self.seeds.push(event),
            Kind::Sent | Kind::Frozen => self.rows.push(event),
        }
        Some(())
    }

    /// The edits that make the rows that it was read from say what it says now.
    pub fn into_edits(self, before: Vec<Row<C>>) -> Result<KeyEdits<C>> {
        let (cx, binding) = (self.cx, self.cx.binding);
        let Some((log, own)) = binding.event_log() else {
            return Ok(KeyEdits::default());
        };
        let names = |columns: &[usize], era| {
            Vec::from_iter(
                columns
                    .iter()
                    .map(|&it| binding.name_in(it, era).to_owned()),
            )
        };
        let write = |event, word: &str, details| cx.logged_row(log, own, event, word, details);
        let mut after = Vec::with_capacity(self.rows.len() + self.seeds.len());
        for event in self.seeds.into_iter().chain(self.rows) {
            let is_its = |it: &(_, _, _)| (it.1, it.2) == (event.kind, event.ending);
            let word = EVENTS.into_iter().find(is_its).map_or(ROW, |it| it.0);
            let details = (event.origin.is_none() && !event.unchanged.is_empty())
                .then(|| json!(names(&event.unchanged, event.era)));
            after.push(match Some(event.time) <= self.pruned_to {
                true => write(event, &format!("{word}{KEPT}"), details)?,
                false => write(event, word, details)?,
            });
        }
        if let Some(member) = self.member {
            after.push(write(member, INFERRED, None)?);
        }
        for logged in self.corrections {
            let (
                Correction {
                    row,
                    columns,
                    span,
                    claim,
                },
                era,
            ) = (logged.correction, binding.lineage.era);
            let details = json!(Terms {
                number: logged.number,
                columns: names(&columns, era),
                from: span.from,
                to: span.to,
                claim,
            });
            let mut event = Event::new(Kind::Sent, row, logged.time, era);
            event.origin = logged.origin;
            after.push(write(event, CORRECTION, Some(details))?);
        }
        Ok(KeyEdits::whole(before, after))
    }
}

impl<C: Cell, H: Host<Cell = C>> Context<'_, H> {
    /// The edits that log a key's first source row, which has no marker.
    pub(crate) fn first_logged(&self, row: Row<C>, time: Time) -> Result<KeyEdits<C>> {
        let event = Event::fresh(self, row, time);
        let logged = (self.binding.event_log())
            .map(|(log, own)| self.logged_row(log, own, event, ROW, None));
        Ok(KeyEdits::whole(
            Vec::new(),
            Vec::from_iter(logged.transpose()?),
        ))
    }

    /// Nearly every logged row has the same word, so a batch parses that once.
    fn word_cell(&self, column: usize, word: &str) -> Result<C> {
        if let Some(cell) = self.row_word.get().filter(|_| word == ROW) {
            return Ok(cell.clone());
        }
        let cell = self.host.parse(column, word)?;
        if word == ROW {
            self.row_word.get_or_init(|| cell.clone());
        }
        Ok(cell)
    }

    /// A logged row's values, era and `details` never change. Only its word, its time and its pin can.
    fn logged_row(
        &self,
        log: &Log,
        own: EventColumns,
        event: Event<C>,
        word: &str,
        details: Option<Json>,
    ) -> Result<EditedRow<C>> {
        let (mut edited, is_new) = (
            EditedRow::new(event.row, event.origin),
            event.origin.is_none(),
        );
        let parse =
            |column, text: Option<&str>| text.map_or(Ok(C::NULL), |it| self.host.parse(column, it));
        if is_new {
            edited.row[log.era] = match event.era {
                0 => C::NULL,
                era => self.integer_cell(log.era, era.into())?,
            };
            edited.row[own.unchanged] =
                parse(own.unchanged, details.map(|it| it.to_string()).as_deref())?;
        }
        if is_new || canonical::as_text(edited.row[own.kind].canonical()) != Some(word) {
            edited.set(own.kind, self.word_cell(own.kind, word)?);
        }
        if is_new || self.time(&edited.row[log.time]) != Some(event.time) {
            edited.set(log.time, self.instant_cell(log.time, event.time)?);
        }
        if edited.row[own.pinned].is_null() == event.pinned {
            edited.set(
                own.pinned,
                parse(own.pinned, event.pinned.then_some("true"))?,
            );
        }
        Ok(edited)
    }
}
