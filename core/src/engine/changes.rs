//! What a committed load did, found by taking each of its keys back through the journals.

use std::collections::HashMap;
use std::rc::Rc;

use super::groups::{Groups, keys};
use super::job::Job;
use super::journal;
use super::request::Bound;
use super::undo::named_or_newest;
use crate::binding::state::Shape;
use crate::binding::{Binding, Column, Rename};
use crate::data::hash::Hash;
use crate::rules::context::Context;
use crate::rules::edits::KeyEdits;
use crate::rules::host::{Host, Spelling};
use crate::rules::load::{Step, recount};
use crate::rules::undo::{self as rules, Entry, Journal, Slot, Standing};
use crate::store::{CellOf, Chunk, HostOf, Ledger, Opening, Part, Store, Tables};
use crate::{Code, Error, Field, Result};

/// A load, with the target as that left it.
struct Stop {
    load: Standing,
    slot: Slot,
    /// Of the target's columns, in order.
    names: Vec<String>,
    shape: Option<Shape>,
}

/// Shows the rows that its plan would have had, less the late ones. The default is the newest load that changed something.
pub fn changes<S: Store>(
    store: &mut S,
    load_id: Option<i64>,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Step<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    Bound::run(store, (None, true), |store, bound| {
        let Some(ledger) = &bound.ledger else {
            return Ok(());
        };
        let stops = stops(&bound, ledger, load_id)?;
        let Some(wanted) = stops.last() else {
            return Ok(());
        };
        let binding = Rc::new(wanted.bind(&store.fields().unwrap_or_default())?);
        let opening = Opening {
            with_log: false,
            ..Opening::default()
        };
        let job = Job::new(
            &binding,
            store.open(&binding, opening)?,
            store.environment(),
        );
        let journals: Vec<_> = stops
            .iter()
            .map(|it| it.journal(&binding))
            .collect::<Result<_>>()?;
        let mut entries = Entries::new(&job, ledger, &stops)?;
        let mut groups = entries.by_key(&journals)?;
        if wanted.slot.fill.is_some() {
            groups.mark_all_keys(&job, Part::Target)?;
        }
        let is_wanted = |tag: &Hash| place(tag).0 == stops.len() - 1;
        // A later load into a blank dimension may have no entries, and nothing from it on bears on this one.
        let refill = (stops[..stops.len() - 1].iter()).rposition(|it| it.slot.fill.is_some());
        groups.drain(&job, |batch, groups| {
            let cx = &batch.cx;
            groups.retain(|it| wanted.slot.fill.is_some() || it.tags.iter().any(is_wanted));
            let members = batch.versions(&keys(groups), None)?;
            for (mut group, mut rows) in groups.drain(..members.len()).zip(members) {
                cx.keep_versions(&mut rows, None);
                if let Some(refill) = refill {
                    rows.clear();
                    group.tags.retain(|tag| place(tag).0 > refill);
                }
                let mut steps = Vec::new();
                group.tags.sort_unstable();
                for tag in &group.tags {
                    let ((stop, _, entry), chunk) = (place(tag), entries.chunk(tag)?);
                    let reverse =
                        || journals[stop].reverse_target(cx, &chunk.0[entry], rows.clone());
                    let reversal = cx.host.spelling(chunk.1, reverse)?;
                    if is_wanted(tag) {
                        steps.extend(recount(cx, &rows, &reversal, wanted.load.kind));
                    }
                    rows = cx.edited(rows, reversal);
                }
                if wanted.slot.fill.is_some() {
                    steps = recount(
                        cx,
                        &[],
                        &KeyEdits::whole(rows, Vec::new()),
                        wanted.load.kind,
                    );
                }
                steps.into_iter().try_for_each(|step| show(cx, step))?;
            }
            Ok(())
        })
    })
}

/// The loads that changed something, from the newest back to this one. Empty if it changed nothing itself.
fn stops<S: Store>(
    bound: &Bound<S>,
    ledger: &S::Ledger,
    load_id: Option<i64>,
) -> Result<Vec<Stop>> {
    let Some(first) = named_or_newest(ledger, load_id)? else {
        return Ok(Vec::new());
    };
    let standings = ledger.standings(first)?;
    match standings.first().filter(|it| it.load_id == first) {
        Some(load) if load.undone => {
            let message = format!("load {first} has been undone, and its journal is gone");
            return Err(Error::new(Code::CannotUndo, message));
        }
        Some(load) if !load.took_slot => return Ok(Vec::new()),
        _ => {}
    }
    let binding = &bound.binding;
    let known = |it| binding.logged_name(it).unwrap_or_default().to_owned();
    let mut names = Vec::from_iter((0..binding.width).map(known));
    let (mut shape, mut stops) = (bound.head.remembered.state.shape.clone(), Vec::new());
    for load in rules::select(&standings, Some(first))? {
        let Some(slot) = ledger.slot(load.load_id)? else {
            continue;
        };
        let (earlier, before) = (slot.names_before(&names), slot.before.state.shape.clone());
        stops.push(Stop {
            load,
            slot,
            names: std::mem::replace(&mut names, earlier),
            shape: std::mem::replace(&mut shape, before),
        });
    }
    Ok(stops)
}

impl Stop {
    /// The load's own binding, on a target that has these fields by now.
    fn bind(&self, fields: &[Field]) -> Result<Binding> {
        let then = |(field, name): (&Field, &String)| Field {
            name: name.clone(),
            ..field.clone()
        };
        let fields_then = Vec::from_iter(fields.iter().zip(&self.names).map(then));
        let (mut binding, _) = self.slot.bind(&fields_then, self.shape.as_ref())?;
        let pairs = binding
            .columns
            .iter()
            .zip(fields)
            .filter(|(it, now)| it.name != now.name);
        let rename = |(column, now): (&Column, &Field)| Rename {
            name: column.name.clone(),
            stored: now.name.clone(),
            known: now.name.clone(),
        };
        binding.renames = pairs.map(rename).collect();
        binding.accept_open_end(self.slot.before.state.shape.as_ref());
        Ok(binding)
    }

    /// For the target alone.
    fn journal(&self, binding: &Binding) -> Result<Journal> {
        let (mut names, mut slot) = (self.names.clone(), self.slot.clone());
        names.resize(binding.columns.len(), String::new());
        slot.checked_in_log.clear();
        Journal::under_names(binding, &names, &slot, self.shape.as_ref())
    }
}

/// Tags sort from the newest entry to the oldest.
fn tag(stop: usize, chunk: usize, entry: usize) -> Hash {
    ((stop as u128) << 64 | (chunk as u128) << 32 | entry as u128).to_be_bytes()
}

fn place(tag: &Hash) -> (usize, usize, usize) {
    let number = u128::from_be_bytes(*tag);
    (
        (number >> 64) as usize,
        (number >> 32) as u32 as usize,
        number as u32 as usize,
    )
}

type Parsed = Rc<(Vec<Entry>, Spelling)>;

/// The journals' chunks. Each journal is in order of key, so few need be at hand at once.
struct Entries<'a, T> {
    job: &'a Job<T>,
    ledger: &'a dyn Ledger,
    chunks: Vec<Vec<Chunk>>,
    at_hand: HashMap<Chunk, Parsed>,
}

impl<'a, T: Tables> Entries<'a, T> {
    fn new(job: &'a Job<T>, ledger: &'a dyn Ledger, stops: &[Stop]) -> Result<Self> {
        Ok(Self {
            job,
            ledger,
            chunks: stops
                .iter()
                .map(|it| journal::chunks(ledger, it.load))
                .collect::<Result<_>>()?,
            at_hand: HashMap::new(),
        })
    }

    /// Each entry's key, tagged with its place.
    fn by_key(&self, journals: &[Journal]) -> Result<Groups<T>> {
        let mut groups = Groups::new(self.job, &[])?;
        for (stop, (chunks, journal)) in self.chunks.iter().zip(journals).enumerate() {
            for (number, &chunk) in chunks.iter().enumerate() {
                self.job.batch(|batch| {
                    let keys = journal::keys(batch, self.ledger, journal, chunk)?;
                    (keys.iter().enumerate())
                        .for_each(|(entry, key)| groups.tag(tag(stop, number, entry), key));
                    Ok(())
                })?;
            }
        }
        Ok(groups)
    }

    fn chunk(&mut self, tag: &Hash) -> Result<Parsed> {
        const BYTES_PER_CHUNK: usize = 2 << 20;
        let (stop, number, _) = place(tag);
        let chunk = self.chunks[stop][number];
        if let Some(parsed) = self.at_hand.get(&chunk) {
            return Ok(parsed.clone());
        }
        if self.at_hand.len()
            > (3 * self.chunks.len()).min(self.job.limits.memory / BYTES_PER_CHUNK)
        {
            self.at_hand.clear();
        }
        let parsed = Rc::new(journal::read(self.ledger, &*self.job.environment, chunk)?);
        self.at_hand.insert(chunk, parsed.clone());
        Ok(parsed)
    }
}
