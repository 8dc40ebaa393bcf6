//! Rows that are later than all their key's rows. They need only its newest versions and logged rows, so a long
//! history costs no more than a short one.

use super::incoming::{Dated, agrees, in_order, is_repeat};
use super::log::{KeyLog, order};
use super::{Changes, fixed};
use crate::Result;
use crate::data::row::{Cell, Row};
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::rules::timeline::Version;
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::replay::{Footing, replay};

/// Rows that follow on from a key's history.
#[derive(Debug)]
pub struct Appendix<C> {
    events: Vec<Event<C>>,
    /// What "as before" means to the first.
    before: Row<C>,
    /// The time of the newest logged row.
    after: Time,
}

/// `None` unless the rows give what they would with the whole history at hand. `tail` has the newest logged rows.
pub(crate) fn appendix<H: Host>(
    cx: &Context<'_, H>,
    newest: &[Version<H::Cell>],
    tail: &[Row<H::Cell>],
    rows: Dated<H::Cell>,
) -> Option<Appendix<H::Cell>> {
    let (log, version) = (KeyLog::read_newest(cx, tail)?, newest.last()?);
    let last = log.rows.last()?;
    let is_plain = last.kind == Kind::Sent
        && last.era == cx.binding.lineage.era
        && log.corrections.is_empty()
        && log.seeds.iter().all(|it| it.time < last.time)
        && newest.iter().all(|it| !it.inferred)
        // An edit by hand may have parted the versions from the log.
        && version.to.unwrap_or(version.from) <= last.time
        && agrees(cx, newest, &[], last, last.time);
    if !is_plain {
        return None;
    }
    let mut events = in_order(cx, rows).ok()?;
    events.retain(|event| {
        !(log.rows.iter()).any(|old| order(cx, old, event).is_eq() && is_repeat(cx, old, event))
    });
    if (events.first()).is_some_and(|it| it.time <= last.time || order(cx, it, last).is_le()) {
        return None;
    }
    let mut before = cx.empty_row();
    for &column in events.iter().flat_map(|it| &it.unchanged) {
        before[column] = as_before(cx, newest, &log, column)?;
    }
    Some(Appendix {
        events,
        before,
        after: last.time,
    })
}

/// The source's last value in a column, if what is at hand tells it.
fn as_before<H: Host>(
    cx: &Context<'_, H>,
    newest: &[Version<H::Cell>],
    log: &KeyLog<H::Cell>,
    column: usize,
) -> Option<H::Cell> {
    let (binding, version) = (cx.binding, newest.iter().rfind(|it| !it.deleted)?);
    if binding.fixed.contains(&column) || (version.is_live() && binding.compared.contains(&column))
    {
        return Some(version.row[column].clone());
    }
    for event in log
        .events(cx)
        .into_iter()
        .rev()
        .filter(|it| it.ending.is_none())
    {
        match event.kind {
            Kind::Frozen => return None,
            _ if !event.unchanged.contains(&column) => return Some(event.row[column].clone()),
            _ if event.time == version.from => return Some(version.row[column].clone()),
            _ => {}
        }
    }
    None
}

impl<C: Cell> Appendix<C> {
    pub(crate) fn apply<H: Host<Cell = C>>(
        self,
        cx: &Context<'_, H>,
        newest: &[Version<C>],
    ) -> Result<Changes<C>> {
        let footing = Footing {
            versions: newest.to_vec(),
            before: Some(self.before),
            ..Footing::default()
        };
        let mut replay = replay(cx, footing, &Vec::from_iter(&self.events))?;
        fixed::take_first_values(cx, newest, &self.events, 0, &mut replay.versions)?;
        let log = KeyLog {
            rows: self.events,
            ..KeyLog::empty()
        };
        Ok(Changes {
            versions: replay.versions,
            log: KeyEdits {
                newer_than: Some(self.after),
                ..log.to_edits(cx, Vec::new())?
            },
            effective: replay.effective,
        })
    }

    /// The rows that are new, with their markers followed.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<C>> {
        let live = self.events.iter().filter(|it| it.ending.is_none());
        live.map(|it| it.resolved(&self.before))
    }
}
