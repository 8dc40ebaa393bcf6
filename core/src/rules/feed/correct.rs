//! Adding a correction to a feed's log.

use super::Changes;
use super::fixed;
use super::history::History;
use super::log::{KeyLog, LoggedCorrection};
use crate::Result;
use crate::data::row::{Row, copy};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::Version;
use crate::rules::timeline::portion::{Correction, inherit_keys, portion};

pub(crate) fn correct<H: Host>(
    cx: &Context<'_, H>,
    stored: &[Version<H::Cell>],
    logged: Vec<Row<H::Cell>>,
    correction: &Correction<H::Cell>,
) -> Result<Changes<H::Cell>> {
    let mut history = History::new(cx, stored, KeyLog::read(cx, &logged))?;
    let log = &mut history.log;
    let known_until = log
        .newest()
        .map_or(correction.from, |it| it.max(correction.from));
    log.corrections.push(LoggedCorrection {
        correction: correction.clone(),
        time: correction.to.unwrap_or(known_until),
        number: log.corrections.last().map_or(0, |it| it.number) + 1,
        origin: None,
    });
    // Where the rows were pruned, only the versions can be corrected.
    let mut versions = history
        .replay(cx, &portion(cx, stored, correction)?)?
        .versions;
    inherit_keys(stored, &mut versions);
    history.keep_uncompared(cx, &mut versions);
    fixed::keep_stored(cx, stored, &mut versions);
    // A tombstone copies the version before it, but for what every version has.
    let mut fixed = correction.columns.clone();
    fixed.retain(|it| cx.binding.fixed.contains(it));
    for version in versions
        .iter_mut()
        .filter(|it| !it.inferred && correction.covers(it))
    {
        let columns = if version.deleted {
            &fixed
        } else {
            &correction.columns
        };
        copy(columns, &correction.row, &mut version.row);
    }
    Ok(Changes {
        versions,
        log: history.log.to_edits(cx, logged)?,
        effective: 0,
    })
}
