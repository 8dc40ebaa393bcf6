//! Storing the stream's batches, each with the place that it reaches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use scd2_core::Result;
use scd2_core::data::time::Time;
use scd2_core::rules::load::{Counts, Following};
use scd2_core::store::Access;
use scd2_pg_client::cancelled;

use crate::events::{Event, Tally};
use crate::session::Session;
use crate::source::{Description, Survey};
use crate::stream::{Batch, BatchLimits, Course, Lsn, Receiver, Relation, Segment};
use crate::table::{Column, Reason, Table, numbers_of, replaced_by};

const BETWEEN_SURVEYS: Duration = Duration::from_secs(1);
const WAIT: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub enum Goal {
    /// To go on until a table must be read.
    Keep,
    /// The same, but no further than this place.
    Reach(Lsn),
    /// To come to the place of a reading.
    Meet(Lsn),
}

/// What outlasts a session.
pub struct Pace {
    /// For one batch.
    pub bytes: usize,
    pub tally: Tally,
    /// The last batch, if it could not be stored. Smaller ones are tried, so that all is stored up to the cause.
    pub failed: Option<FailedBatch>,
}

#[derive(Clone, Copy)]
pub struct FailedBatch {
    pub transactions: u64,
    pub position: Lsn,
    pub last_commit: Time,
    /// It had one transaction, and came after an earlier failure.
    pub is_final: bool,
    /// A session has been begun for its sake.
    pub is_retried: bool,
}

/// What a batch did, to be told of once it is committed.
#[derive(Default)]
struct Stored {
    counts: Vec<(String, Counts)>,
    events: Vec<Event>,
}

impl Session<'_> {
    pub fn is_reading_due(&self, survey: &Survey) -> bool {
        let mut tables = self.state.tables.iter().zip(&survey.tables);
        survey.publication != self.state.publication
            || tables.any(|(table, now)| table.reason_to_read(now.as_ref()).is_some())
    }

    /// Stores batches until the goal is met, or the caller must look again.
    pub fn stream(&mut self, goal: Goal, pace: &mut Pace) -> Result<()> {
        let from = self.progress.position.unwrap_or_default();
        let until = match goal {
            Goal::Keep => None,
            Goal::Reach(place) | Goal::Meet(place) if place <= from => return Ok(()),
            Goal::Reach(place) | Goal::Meet(place) => Some(place),
        };
        let failed = pace.failed.filter(|it| from < it.position);
        let course = Course {
            from,
            last_commit: self.progress.last_commit,
            until: until.into_iter().chain(failed.map(|it| it.position)).min(),
            limits: BatchLimits {
                bytes: pace.bytes,
                transactions: failed.map_or(u64::MAX, |it| it.transactions.div_ceil(2)),
            },
        };
        let mut receiver = Receiver::start(self.source.start_stream(&self.slot, from)?, course);
        let (mut mark, mut surveyed_at) = (self.survey()?, Instant::now());
        while course.until.is_none() || self.progress.position != course.until {
            if self.observer.is_interrupted() {
                return Err(cancelled());
            }
            if let Some(batch) = receiver
                .next_batch(WAIT)
                .map_err(|it| it.about("the source"))?
            {
                let position = batch.position;
                if position >= mark.position {
                    self.progress.complete_at = self.progress.complete_at.max(mark.clock);
                }
                self.store_batch(batch, pace)?;
                receiver.confirm(position);
            }
            pace.tally.tell_if_due(self.report);
            if surveyed_at.elapsed() >= BETWEEN_SURVEYS {
                let survey = self.survey()?;
                if self.is_reading_due(&survey) && !matches!(goal, Goal::Meet(_)) {
                    break;
                }
                surveyed_at = Instant::now();
                if mark.clock <= self.progress.complete_at {
                    mark = survey;
                }
            }
        }
        self.source
            .wait_for_confirmation(&self.slot, self.progress.position.unwrap_or_default())
    }

    fn store_batch(&mut self, mut batch: Batch, pace: &mut Pace) -> Result<()> {
        let failure = FailedBatch {
            transactions: batch.transactions,
            position: batch.position,
            last_commit: batch.last_commit,
            is_retried: false,
            is_final: batch.transactions <= 1
                && pace.failed.is_some_and(|it| batch.position <= it.position),
        };
        let mut segments = Vec::from_iter(batch.segments.drain(..).filter_map(|segment| {
            let is_its = |it: &Table| it.sought.oid == segment.relation.oid;
            Some((self.state.tables.iter().position(is_its)?, segment))
        }));
        // Dimensions are locked in the order of their names, as a project does.
        segments.sort_by_key(|(position, _)| &self.state.tables[*position].dimension);
        let catalog = match segments.is_empty() {
            true => Vec::new(),
            false => self.survey()?.tables,
        };
        let stored = self.store(|session| {
            let mut stored = Stored::default();
            for (position, segment) in segments {
                let mut table = session.state.tables[position].clone();
                let now = catalog[position]
                    .as_ref()
                    .filter(|it| it.oid == segment.relation.oid);
                session.load_segment(&mut table, now, segment, &mut stored)?;
                session.state.tables[position] = table;
            }
            let progress = &mut session.progress;
            (progress.position, progress.last_commit) = (Some(batch.position), batch.last_commit);
            progress.complete_at = progress.complete_at.max(batch.last_commit);
            Ok(stored)
        });
        let stored = stored.inspect_err(|_| pace.failed = Some(failure))?;
        stored.events.into_iter().for_each(self.report);
        (stored.counts.into_iter()).for_each(|(target, counts)| pace.tally.add(target, counts));
        Ok(())
    }

    fn load_segment(
        &mut self,
        table: &mut Table,
        now: Option<&Description>,
        segment: Segment,
        stored: &mut Stored,
    ) -> Result<()> {
        let (relation, time) = (
            &*segment.relation,
            segment.stream.first_time().unwrap_or_default(),
        );
        if table.takes_changes && !has_columns(table, relation) {
            stored
                .events
                .extend(self.migrate(table, now, relation, time)?);
        }
        if now.is_some_and(|now| {
            replaced_by(&table.columns, &now.columns).any(|xid| segment.reaches(xid))
        }) {
            table.lose_track("a column was replaced by another of its name and type");
        }
        if table.takes_changes && !has_key(table, relation) {
            table.lose_track("its replica identity was not its key");
        }
        if !table.takes_changes {
            return Ok(());
        }
        let mut rows = table.rows(segment.spool)?;
        if segment.may_move_values {
            let (moves, target) = (rows.find_moves()?, self.target(table));
            let names = Vec::from_iter(
                moves
                    .fields
                    .iter()
                    .map(|&it| table.columns[it].name.as_str()),
            );
            let keys = moves.old_keys();
            (self.history).live_values(&target, &keys, &names, |key, texts| {
                moves.note_stored(&keys[key], &texts)
            })?;
        }
        let loaded = self.apply(
            table,
            table.load(rows, Following::Stream(Arc::new(segment.stream)), time),
        )?;
        if loaded.incomplete > 0 {
            table.make_due(Reason::Incomplete);
        }
        stored.counts.push((self.label(table), loaded.counts));
        Ok(())
    }

    /// Gives the table and its history the columns that the stream now has.
    fn migrate(
        &mut self,
        table: &mut Table,
        now: Option<&Description>,
        relation: &Relation,
        time: Time,
    ) -> Result<Option<Event>> {
        let catalog = now.map(|it| &it.columns[..]);
        let numbers = numbers_of(&relation.columns, &table.columns, catalog);
        if !table.key.iter().all(|it| numbers.contains(it)) {
            table.lose_track("a column of its key was dropped");
            return Ok(None);
        }
        let mut columns = Vec::from_iter(relation.columns.iter().zip(numbers).map(
            |(sent, number)| Column {
                number,
                name: sent.name.clone(),
                type_oid: sent.type_oid,
                typmod: sent.typmod,
                ty: String::new(),
                former_names: Vec::new(),
            },
        ));
        self.give_types(table, &mut columns)?;
        let is_there = |column: &Column| {
            catalog
                .into_iter()
                .flatten()
                .any(|it| it.number == column.number && !it.is_dropped)
        };
        table.keep_ignoring(&mut columns, is_there);
        let stored = self
            .history
            .recall(&self.target(table), None, Access::Own)?
            .fields;
        let migration = table.migrate(columns, &stored);
        let event = self.carry_out(table, migration, time)?;
        table.make_due(Reason::Migration);
        self.load_nothing(table, &[], time).map(|()| event)
    }
}

fn has_columns(table: &Table, relation: &Relation) -> bool {
    let known = table
        .columns
        .iter()
        .map(|it| (&it.name, it.type_oid, it.typmod));
    known.eq(relation
        .columns
        .iter()
        .map(|it| (&it.name, it.type_oid, it.typmod)))
}

/// Whether each change says which key it is of.
fn has_key(table: &Table, relation: &Relation) -> bool {
    let key = table.key_fields();
    let mut columns = relation.columns.iter().enumerate();
    relation.is_full || columns.all(|(field, it)| it.is_identity == key.contains(&field))
}
