//! What a committed load did, found by taking each of its keys back through their revisions.

use super::groups::Groups;
use super::past::{Past, Since, UndoableLoad, after, undoable_loads};
use super::request::Bound;
use super::undo::named_or_newest;
use crate::binding::{Binding, Rename};
use crate::revisions::{CallKind, Fingerprinter};
use crate::rules::context::Context;
use crate::rules::load::{Step, recount};
use crate::rules::undo::no_such_load;
use crate::store::{Calls, CellOf, HostOf, Loads, Part, Store};
use crate::{Code, Error, Field, Result};

/// Shows the rows that its plan would have had, less the late ones. The default is the newest load that changed
/// something.
pub fn changes<S: Store>(
    store: &mut S,
    load_id: Option<i64>,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Step<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    Bound::read_stored(store, |store, bound| {
        let Some(ledger) = &bound.ledger else {
            return Ok(());
        };
        let Some(load_id) = named_or_newest(ledger, load_id)? else {
            return Ok(());
        };
        let load = ledger.standings(load_id)?.into_iter().next();
        let load =
            (load.filter(|it| it.load_id == load_id)).ok_or_else(|| no_such_load(load_id))?;
        if !load.took_slot {
            return Ok(());
        }
        let mut calls = (bound.revised_ledger()?).map_or(Ok(Vec::new()), |it| it.calls(0))?;
        let position = calls.iter().position(|it| it.made(load_id));
        let position = position.ok_or_else(|| not_kept(load_id))?;
        let since = Since {
            calls: calls.split_off(position),
            batch: calls.last().map_or(0, |it| it.batch),
        };
        let call = since.calls[0];

        // While a load can be undone, its own spec and names are at hand, and edits by hand can be seen.
        let own = undoable_loads(ledger, &bound.binding, load_id)?.pop();
        let own = own.filter(|it| it.load_id == load_id);
        let binding = match &own {
            Some(own) => bind(own, &bound.binding, &store.fields().unwrap_or_default())?,
            None => Binding::clone(&bound.binding),
        };
        let past = Past::open(store, ledger, binding)?;
        let binding = &past.job.binding;
        let fingerprinter = own.map(|it| {
            let names = binding.own_names();
            Fingerprinter::new(binding, &past.table, &names, &it.slot.target.checked)
        });
        let fingerprinter = fingerprinter.transpose()?;

        let mut groups = Groups::new(&past.job, &[])?;
        if call.kind == CallKind::FirstLoad {
            groups.mark_all_keys(&past.job, Part::Target)?;
            past.mark_revised(&mut groups, &after(call.batch))?;
        } else {
            past.mark_revised(&mut groups, &(since.batch + 1..=call.batch))?;
        }
        past.each_key(groups, &since, |batch, key, mut rewind| {
            let cx = &batch.cx;
            rewind.back_to(call.batch);
            while rewind.next_batch().is_some() {
                if let (Some(it), Some(expected)) = (&fingerprinter, rewind.next_fingerprint()) {
                    it.require(cx, key, rewind.rows(), expected)?;
                }
                let steps = recount(cx, &[], &rewind.take_back(), load.kind);
                steps.into_iter().try_for_each(|step| show(cx, step))?;
            }
            Ok(())
        })
    })
}

fn not_kept(load_id: i64) -> Error {
    let message = format!("the revisions of load {load_id} are no longer kept");
    Error::new(Code::CannotUndo, message)
        .hint("Unless the spec has keep_revisions, they go once the load is older than undo_loads or than a pruning.")
}

/// The load's own binding, on a target that has these fields by now.
fn bind(load: &UndoableLoad, now: &Binding, fields: &[Field]) -> Result<Binding> {
    let then = |(field, name): (&Field, &String)| Field {
        name: name.clone(),
        ..field.clone()
    };
    let fields_then = Vec::from_iter(fields.iter().zip(&load.names).map(then));
    let mut binding = load.slot.bind(&fields_then, load.shape.as_ref())?;
    let names = binding.columns.iter().zip(fields).zip(now.known_names());
    let renames = names.map(|((column, field), known)| Rename {
        name: column.name.clone(),
        stored: field.name.clone(),
        known,
    });
    binding.renames = renames
        .filter(|it| it.name != it.stored || it.name != it.known)
        .collect();
    Ok(binding)
}
