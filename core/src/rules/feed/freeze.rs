//! Making a key's stored versions the facts that its log starts from.
//!
//! That is needed after a change of roles, a takeover, a fill, a repair or an edit by hand. The versions become
//! seeds. The rows that were logged stay, so that they are known when they come again, and each now says only that
//! its version held at its time.

use super::log::KeyLog;
use crate::binding::Role;
use crate::data::row::{Cell, copy};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::rules::timeline::events::{Event, Kind};
use crate::rules::timeline::{Version, live_at};
use crate::spec::Ending;

impl<C: Cell, H: Host<Cell = C>> KeyLog<'_, H> {
    pub(super) fn freeze(&mut self, stored: &[Version<C>]) {
        let (cx, logged) = (self.cx, self.events());
        let Some(first) = stored.first() else {
            *self = Self::empty(cx);
            return;
        };
        // A version's stamp is that of the last row that it took.
        let mut seeds = cx.seeds(stored, |version| {
            let taken = logged.partition_point(|it| version.to.is_none_or(|to| it.time < to));
            logged[..taken].last().map_or(0, |it| it.era)
        });
        if first.is_real() {
            seeds[0].time = self.real_start(first).unwrap_or(first.from);
        }
        // The load that first overwrites a column may not have reached the older versions yet.
        if let Some(newest) = stored.iter().rfind(|it| it.is_real()) {
            for seed in seeds.iter_mut().filter(|it| it.ending.is_none()) {
                copy(&cx.binding.overwrite, &newest.row, &mut seed.row);
            }
        }
        // One seed stands for all that was pruned.
        if let Some(time) = self.pruned_to {
            let pruned = seeds.partition_point(|it| it.time <= time);
            let gone = || Event::ending(cx.key_only(&first.row), time, Ending::Close, 0);
            let mut last = seeds.drain(..pruned).next_back().unwrap_or_else(gone);
            (last.pinned, last.time) = (last.pinned && last.time == time, time);
            seeds.insert(0, last);
        }
        self.repeat_older_seeds(&mut seeds);
        if !logged.is_empty() && cx.binding.position.is_empty() {
            self.clear_tie_breaks(&mut seeds);
        }
        self.seeds = seeds;
        self.freeze_rows(stored);
    }

    /// When a first version's first row was dated, where its start is only assumed.
    fn real_start(&self, first: &Version<C>) -> Option<Time> {
        if Some(first.from) != self.cx.binding.first_valid_from && self.member.is_none() {
            return None;
        }
        let logged = self
            .first_row(first.from)
            .filter(|&time| first.span().contains(time));
        logged.or(self.cx.hidden_start(first, None, None))
    }

    /// A start that a late row has merged away still says that its version held then.
    fn repeat_older_seeds(&self, seeds: &mut Vec<Event<C>>) {
        let repeat = |old: &Event<C>| {
            let said = match seeds[..seeds.partition_point(|it| it.time <= old.time)].last() {
                Some(seed) => Some(seed).filter(|it| it.time < old.time)?,
                None => old.ending.and(Some(old))?,
            };
            let mut repeat = said.clone();
            (repeat.time, repeat.pinned, repeat.origin) = (old.time, false, None);
            Some(repeat)
        };
        let repeats = Vec::from_iter(self.seeds.iter().filter_map(repeat));
        seeds.extend(repeats);
        seeds.sort_by_key(|it| it.time);
    }

    /// A version's tie-break may be that of a row from another time, as where a correction started it. So a seed
    /// has one only if it came from a takeover, where no logged row can tell.
    fn clear_tie_breaks(&self, seeds: &mut [Event<C>]) {
        let (binding, none) = (self.cx.binding, self.cx.empty_row());
        let mut columns = binding.order.clone();
        columns
            .retain(|&it| Some(it) != binding.time && binding.columns[it].role == Role::Untracked);
        for seed in seeds {
            let older = self.seeds.binary_search_by_key(&seed.time, |it| it.time);
            let older = older.map_or(&none, |it| &self.seeds[it].row);
            copy(&columns, older, &mut seed.row);
        }
    }

    /// A row whose version was deleted by hand is forgotten, so that sending it again brings that back.
    fn freeze_rows(&mut self, stored: &[Version<C>]) {
        let deletions = self.rows.iter().filter(|it| it.ending.is_some());
        let deletions = Vec::from_iter(deletions.map(|it| it.time));
        self.rows.retain(|row| {
            Some(row.time) >= self.pruned_to
                && (live_at(stored, row.time).is_some()
                    || deletions.binary_search(&row.time).is_ok())
        });
        let start = self.seeds.first().map(|it| it.time);
        for row in &mut self.rows {
            // No seed can speak for a deletion from before the first version.
            if row.ending.is_none() || start.is_some_and(|start| start <= row.time) {
                row.kind = Kind::Frozen;
            }
            row.pinned = false;
        }
    }
}
