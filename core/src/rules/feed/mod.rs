//! `input: changes`: a key's history is what its logged rows give, with its corrections laid over that.
//!
//! - [`append`] takes rows that are later than all the others, and needs only the newest versions.
//! - Any other row is merged into the whole log, which is then replayed ([`history`]).
//! - A log that does not give the stored versions, as after a change of roles, is first frozen ([`freeze`]).

pub(crate) mod append;
pub(crate) mod correct;
mod fixed;
mod freeze;
mod history;
mod incoming;
mod log;
pub(crate) mod prune;
pub(crate) mod stored;

use crate::Result;
use crate::data::row::{Cell, Row};
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::Host;
use crate::rules::timeline::events;
use crate::rules::timeline::{Timeline, Verdicts, Version};
use history::History;
pub(crate) use incoming::Dated;
use log::{KeyLog, order};

pub(crate) struct Changes<C> {
    pub versions: Vec<Version<C>>,
    pub log: KeyEdits<C>,
    /// How many source rows changed something, provided that the versions change at all.
    pub effective: u64,
}

impl<C: Clone> Changes<C> {
    fn none(stored: &[Version<C>]) -> Self {
        Self {
            versions: stored.to_vec(),
            log: KeyEdits::default(),
            effective: 0,
        }
    }
}

/// Takes rows into a key whose versions and logged rows are all at hand.
pub(crate) fn apply<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    logged: Vec<Row<H::Cell>>,
    rows: Dated<H::Cell>,
    verdicts: &mut Verdicts,
) -> Result<Changes<H::Cell>> {
    if rows.is_empty() {
        return Ok(Changes::none(stored));
    }
    let incoming = incoming::in_order(cx, rows)?;
    let mut history = History::new(cx, stored, KeyLog::read(cx, &logged))?;
    let filled = history.filled_by(cx, &incoming);
    if let Some(filled) = &filled {
        history = History::new(cx, filled, history.log)?;
    }
    let first_later = incoming::merge(cx, &mut history, incoming, verdicts)?;
    if filled.is_none() && !history.log.rows.iter().any(|it| it.is_fresh) {
        return Ok(Changes::none(stored));
    }
    let mut replay = history.replay(cx, history.stored)?;
    events::adopt(cx, history.stored, &mut replay.versions);
    history.keep_uncompared(cx, &mut replay.versions);
    let (stored, rows) = (history.stored, &history.log.rows);
    fixed::take_first_values(cx, stored, rows, first_later, &mut replay.versions)?;
    verdicts.unresolved = replay.unresolved;
    Ok(Changes {
        versions: replay.versions,
        log: history.log.to_edits(cx, logged)?,
        effective: replay.effective,
    })
}

impl<C: Cell> History<'_, C> {
    /// The stored versions with new columns filled in, if the first row that follows on from them does that.
    fn filled_by<H: Host<Cell = C>>(
        &self,
        cx: &Context<'_, H>,
        incoming: &[events::Event<C>],
    ) -> Option<Vec<Version<C>>> {
        let arrivals = Some(&cx.binding.transition.new_columns).filter(|it| !it.is_empty())?;
        let (newest, replayed) = (self.log.newest(), self.replayed.last()?);
        let has_value = |row: &[C]| arrivals.iter().any(|&it| !row[it].is_null());
        let is_outranked =
            |event| (self.log.rows.last()).is_some_and(|it| order(cx, event, it).is_lt());
        let event = events::last_of_instants(incoming)
            .filter(|&it| !is_outranked(it))
            .find(|it| Some(it.time) > newest || (Some(it.time) == newest && has_value(&it.row)))?;
        let mut timeline = Timeline::new(cx, self.stored.to_vec());
        let live = timeline.versions.last_mut()?;
        live.stamps = replayed.stamps;
        let row = event.resolved(&live.row);
        (event.ending.is_none() && timeline.fill(&row)).then_some(timeline.versions)
    }
}
