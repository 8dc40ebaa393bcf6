//! A load, from its arguments to its counts.
//!
//! The engine shows it every source row ([`Load::observe`]), hands it one key at a time in key order
//! ([`Load::decide`]), writes the edits, and asks for the outcome ([`Load::finish`]).

mod as_of;
mod bad_rows;
mod condition;
mod conventions;
mod decide;
mod extracts;
mod following;
mod new_columns;
mod new_key;
mod refusal;
mod rejects;
mod report;
mod reread;
mod seeding;
mod sift;
mod snapshots;
mod streams;
mod takeover;
mod warnings;
mod watermark;
mod window;

use std::collections::BTreeSet;

pub use as_of::{AsOf, resolve_as_of};
pub use condition::{Comparison, Condition};
pub use decide::Key;
pub use following::{Following, followed, require_commit_times, require_turn};
pub use rejects::{Origin, Reject};
pub use report::{Action, Counts, Step, recount};
pub(crate) use reread::{digest, forget_digests};
pub use sift::{Sieve, Sift, Sifted};
pub use takeover::require_stated_zone;
pub use window::LEAST_WINDOW;

use crate::binding::Binding;
use crate::binding::state::State;
use crate::data::hash::Hash;
use crate::data::page::Numbering;
use crate::data::row::Cell;
use crate::data::time::{self, Time};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::rules::suppression::Suppressed;
pub use crate::rules::timeline::settle::AuditValues;
use crate::spec::{Input, Late, Missing, PerLoad};
use crate::{Code, Error, Result, Value};
use extracts::Extracts;
use following::Streamed;
use refusal::Refusal;
use rejects::Rejects;
use warnings::Warnings;

/// The stored keys that a load must see even where the source has no row for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    None,
    /// Those with a live version.
    Live,
    All,
}

#[derive(Debug)]
pub struct Load<'a> {
    binding: &'a Binding,
    pub sieve: Sieve,
    pub suppressed: Suppressed,
    pub shortens_new_keys: bool,
    state: State,
    audit: AuditValues,
    as_of: Option<Time>,
    dated_by_clock: bool,
    source_names: Vec<String>,
    /// The instants of the snapshots loaded before, in order.
    instants: Vec<Time>,
    /// Instants that this load has learnt from history that was taken over.
    merged_starts: BTreeSet<Time>,
    /// The greatest value in the watermark's column that an earlier load read.
    last_mark: Option<Value>,
    /// The last [`State::corrected_rows`]. Only those that this load reads again are remembered further.
    corrected_rows: BTreeSet<String>,
    extracts: Extracts<'a>,
    /// Set if the source is a stream. `as_of` is then the time of its first change.
    streamed: Option<Streamed>,
    seen: ColumnsSeen,
    counts: Counts,
    refusal: Refusal,
    rejects: Rejects,
    /// Its watermarks are where they stay if a row is set aside.
    unmoved: State,
    warnings: Warnings,
    is_first_load: bool,
    edited: bool,
}

/// What a load has seen of its new columns, and of those that its source lacks.
#[derive(Debug, Default)]
struct ColumnsSeen {
    /// By column, the time of the earliest row that has a value in it.
    first_values: Vec<Option<Time>>,
    latest_row: Option<Time>,
    /// The source has a row that is no deletion.
    has_live_row: bool,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub counts: Counts,
    pub rejects: Vec<Reject>,
    pub warnings: Vec<String>,
    pub as_of: Option<Time>,
    /// The instants of the snapshots that were loaded, which a later splice needs.
    pub instants: Vec<Time>,
    pub state: State,
    /// Whether any row was written, or the shape changed.
    pub edited: bool,
    /// A stream's rows that were left out, since they lacked a value.
    pub incomplete: u64,
}

/// One of the things that a load reads.
pub struct SourceLabel {
    pub name: String,
    /// `None` if its rows have no order.
    pub numbering: Option<Numbering>,
}

impl<'a> Load<'a> {
    pub fn new(
        binding: &'a Binding,
        state: &State,
        as_of: Option<&AsOf>,
        audit: AuditValues,
        sources: Vec<SourceLabel>,
    ) -> Result<Self> {
        let (source_names, numberings) = sources
            .into_iter()
            .map(|it| (it.name, it.numbering))
            .unzip();
        let mut state = state.clone();
        state.unfed.clear();
        let corrected_rows = std::mem::take(&mut state.corrected_rows);
        state.shape = Some(binding.shape());
        let mut load = Self {
            binding,
            sieve: Sieve::new(binding),
            suppressed: Suppressed::default(),
            shortens_new_keys: false,
            state,
            audit,
            as_of: resolve_as_of(binding, as_of, audit.now)?,
            dated_by_clock: as_of.is_none(),
            source_names,
            instants: Vec::new(),
            merged_starts: Default::default(),
            last_mark: None,
            corrected_rows,
            extracts: Extracts::new(binding),
            streamed: None,
            seen: ColumnsSeen::default(),
            counts: Counts::default(),
            refusal: Refusal::default(),
            rejects: Rejects::new(binding.spec.max_rejects.into(), numberings),
            unmoved: State::default(),
            warnings: Warnings::default(),
            is_first_load: false,
            edited: binding.transition.is_new_shape,
        };
        load.open_watermarks();
        if binding.spec.input == Input::Snapshot {
            binding.require_columns_at(load.as_of.unwrap_or(time::INFINITY))?;
        }
        load.require_on_time()?;
        Ok(load)
    }

    fn require_on_time(&self) -> Result<()> {
        let (binding, is_late) = (
            self.binding,
            self.is_late() && self.binding.spec.late() == Late::Error,
        );
        let (true, Some(as_of), Some(newest)) = (is_late, self.as_of, self.state.newest) else {
            return Ok(());
        };
        let [as_of, newest] = [as_of, newest].map(|time| binding.show_time(time));
        let splice = match binding.spec.can_splice_snapshots() {
            true => "splice it in with `--override late: splice`, ",
            false => "",
        };
        let message =
            format!("the snapshot as of {as_of} is late: one as of {newest} is already loaded");
        let hint = format!("Correct `--as-of`, {splice}or undo the newer loads by their load id.");
        Err(Error::new(Code::LateInput, message).hint(hint))
    }

    /// A plan needs none.
    pub fn require_run_id(&self) -> Result<()> {
        self.audit.require_run_id(self.binding)
    }

    /// Rule 9 of `docs/spec.md`: a snapshot older than the newest one loaded.
    fn is_late(&self) -> bool {
        self.binding.spec.input == Input::Snapshot
            && self.as_of.is_some_and(|as_of| self.is_old(as_of))
    }

    fn is_old(&self, instant: Time) -> bool {
        self.state.newest.is_some_and(|newest| instant < newest)
    }

    /// Whether a snapshot of this instant could bring back versions that were pruned.
    fn is_pruned(&self, instant: Time) -> bool {
        self.is_old(instant) && Some(instant) < self.binding.horizon
    }

    fn skips(&self, instant: Time) -> bool {
        self.is_pruned(instant) || (self.is_old(instant) && self.binding.spec.late() == Late::Skip)
    }

    /// Whether the load may splice or read an extract again, and so needs [`Load::set_instants`].
    pub fn needs_instants(&self) -> bool {
        let splices = self.binding.spec.late() == Late::Splice;
        match self.binding.spec.input {
            Input::StackedSnapshots => splices || self.last_mark.is_some(),
            _ => splices && self.is_late(),
        }
    }

    /// Gives the [`Outcome::instants`] of every load that stands.
    pub fn set_instants(&mut self, mut instants: Vec<Time>) {
        instants.sort();
        self.instants = instants;
    }

    /// Says that the target is empty: whatever was read before is gone, so everything is read again.
    pub fn start_empty(&mut self) {
        self.state.watermarks.clear();
        self.open_watermarks();
        self.is_first_load = true;
    }

    /// The instant at which the keys of a first load were first seen.
    fn began(&self) -> Option<Time> {
        match self.binding.spec.input {
            _ if !self.is_first_load => self.state.began,
            Input::Snapshot => self.as_of,
            Input::StackedSnapshots => self.extracts.times(..).next(),
            _ => None,
        }
    }

    /// Whether the load is held to `max_changed_fraction`, and so needs [`Load::set_open_keys`].
    pub fn weighs_changes(&self) -> bool {
        self.binding.spec.max_changed_fraction.unwrap_or(1.0) < 1.0
    }

    /// Gives the number of keys that have a live version before the load.
    pub fn set_open_keys(&mut self, keys: u64) {
        self.extracts.all_open = Some(keys);
    }

    pub fn sweep(&self) -> Sweep {
        match self.binding.spec.missing {
            _ if self.binding.transition.refresh => Sweep::All,
            Missing::Keep => Sweep::None,
            _ if (self.stream()).is_some_and(|it| it.truncation_after(0).is_none()) => Sweep::None,
            _ if self.can_sift() => Sweep::Live,
            _ => Sweep::All,
        }
    }

    /// Whether a source row that hashes like its key's live version can be passed over.
    pub fn can_sift(&self) -> bool {
        // A row that is read again may differ from its key's next, which a sift would refuse.
        self.binding.spec.input == Input::Snapshot
            && self.can_narrow()
            && self.binding.marks.show_open()
            && self.last_mark.is_none()
            && self.streamed.is_none()
    }

    /// Whether a source row that the event log holds can be passed over, whatever other rows its key has.
    pub fn can_sift_repeats(&self) -> bool {
        let binding = self.binding;
        binding.spec.input == Input::Changes
            && binding.spec.per_load != PerLoad::Latest
            && binding.time.is_some()
            && binding.lacking.is_empty()
            && !binding.transition.refresh
            && !self.sets_rows_aside()
    }

    /// Whether [`Load::observe`] looks at any cell.
    pub fn observes_cells(&self) -> bool {
        let binding = self.binding;
        !binding.scope.is_empty()
            || binding.watermark.is_some()
            || matches!(
                binding.spec.input,
                Input::StackedSnapshots | Input::Sightings
            )
    }

    /// Takes note of a source row, given the canonical bytes of its cells. Says whether it may move a watermark.
    #[inline]
    pub fn observe<'c>(&mut self, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        self.counts.source_rows += 1;
        if !self.observes_cells() {
            return true;
        }
        let binding = self.binding;
        let own_time = || binding.read_time(cell(binding.time?));
        let time = || own_time().filter(|&it| time::is_finite(it));
        let is_fit = binding
            .watermark
            .is_some_and(|it| !self.is_ahead_of_clock(cell(it)));
        let extract = match binding.spec.input {
            Input::Sightings => {
                return is_fit && time().is_some_and(|time| binding.time_range.contains(&time));
            }
            Input::StackedSnapshots => time()
                .filter(|&time| !self.is_pruned(time) && !self.is_of_loaded_extract(time, &cell)),
            _ => Some(0),
        };
        if let Some(time) = extract {
            let is_tail = self.is_tail_of_extract(time, &cell);
            self.extracts.include(time, is_tail, cell);
        }
        is_fit
    }

    /// Counts source rows that were passed over, and the distinct live keys that they matched.
    pub fn count_sifted(&mut self, rows: u64, keys: u64) {
        self.counts.unchanged += rows;
        if self.binding.spec.is_snapshot() {
            self.extracts.open += keys;
        }
    }

    /// The sift's test for a key that did not fit in it, given the hashes of its live versions and
    /// its source rows. Says whether the key can be passed over.
    pub fn settles<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        hashes: &[Hash],
        rows: &[SourceRow<H::Cell>],
    ) -> bool {
        match (hashes, rows) {
            (_, []) => self.sweep() == Sweep::None,
            ([hash], [(_, row)])
                if self.sieve.is_plain(|column| row[column].canonical())
                    && cx.row_hash(row) == *hash =>
            {
                self.count_sifted(1, 1);
                true
            }
            _ => false,
        }
    }

    /// Counts source rows that were passed over without being observed.
    pub fn count_unread(&mut self, rows: u64) {
        self.counts.source_rows += rows;
    }

    /// Whether a live key that the source lacks needs deciding, given its live version's cells.
    pub fn can_be_missing<'c>(&mut self, cell: impl Fn(usize) -> &'c [u8]) -> bool {
        let covered = self.extracts.any_covers(cell);
        self.extracts.open += u64::from(!covered);
        covered
    }

    /// Whether the load is bound to fail, so that writing is pointless.
    pub fn is_refused(&self) -> bool {
        !self.refusal.is_empty() || self.rejects.are_too_many()
    }

    /// Fails if too many rows are bad, any key was refused, or too many went missing or changed.
    pub fn finish(mut self) -> Result<Outcome> {
        self.rejects.check()?;
        self.refusal.check()?;
        self.require_mendable()?;
        self.extracts
            .guard(self.counts.source_rows - self.rejects.rows)?;
        let waiting = self.wait_for_rejects();
        let as_of = self.stream().and_then(|it| it.last_time()).or(self.as_of);
        let mut instants: Vec<Time> = match self.binding.spec.input {
            Input::Snapshot => Vec::from_iter(as_of),
            Input::StackedSnapshots => self.extracts.times(..).collect(),
            _ => Vec::new(),
        };
        instants.retain(|&instant| !self.skips(instant));
        self.state.began = self.began();
        self.state.newest = self.state.newest.max(instants.last().copied());
        instants.extend(&self.merged_starts);
        self.state
            .early_starts
            .retain(|&start| Some(start) > self.state.newest);
        self.date_new_columns();
        let absent = self.absent_fields();
        let mut warnings = self.rejects.warnings(self.extracts.missed());
        warnings.extend(waiting);
        warnings.extend(self.warnings.list(self.binding, self.counts, &absent));
        Ok(Outcome {
            warnings,
            rejects: self.rejects.into_records(),
            counts: self.counts,
            as_of,
            instants,
            incomplete: self.streamed.map_or(0, |it| it.incomplete),
            state: self.state,
            edited: self.edited,
        })
    }
}
