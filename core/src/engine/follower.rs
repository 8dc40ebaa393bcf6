//! What a follower needs of a dimension, besides its loads.

use super::request::Bound;
use crate::Result;
use crate::rules::host::{Host, Spelling};
use crate::store::{Access, Ledger, Opening, Store};

/// Shows the text of these columns in each key's live version, with the key's position. A key that has none is passed
/// over. Keys are given as the texts of their columns.
pub fn live_values<S: Store>(
    store: &mut S,
    keys: &[Vec<String>],
    names: &[&str],
    mut show: impl FnMut(usize, Vec<Option<String>>) -> Result<()>,
) -> Result<()> {
    let bound = Bound::to_target(store, None, Access::Write)?;
    let (job, binding) = (bound.open(store, Opening::default())?, &*bound.binding);
    let stored = binding.target_columns();
    let columns = Vec::from_iter(
        names
            .iter()
            .map(|name| stored.iter().position(|it| it.name == *name)),
    );
    let (mut done, mut most) = (0, 16);
    while done < keys.len() {
        let fitted = job.batch(|batch| {
            let (cx, mut rows) = (&batch.cx, Vec::new());
            for texts in keys[done..].iter().take(most) {
                let row = rows.push_mut(cx.empty_row());
                for (&column, text) in binding.key.iter().zip(texts) {
                    row[column] = cx.host.parse(column, text)?;
                }
            }
            let found = batch.versions(&Vec::from_iter(&rows), Some(1))?;
            let fitted = found.len();
            for (position, rows) in (done..).zip(found) {
                let Some(live) = cx.versions(rows).pop().filter(|it| it.is_held()) else {
                    continue;
                };
                let text =
                    |it: &Option<usize>| it.map_or(Ok(None), |it| cx.text(it, &live.row[it]));
                let texts = || columns.iter().map(text).collect::<Result<_>>();
                show(position, cx.host.spelling(Spelling::Portable, texts)?)?;
            }
            Ok(fitted)
        })?;
        (done, most) = (done + fitted, (2 * fitted).min(job.batch_limits().keys));
    }
    Ok(())
}

/// Lets the dimension be loaded in other ways again. Says whether it was followed.
pub fn stop_following<S: Store>(store: &mut S) -> Result<bool> {
    let Some(ledger) = store.find(None, Access::Write)? else {
        return Ok(false);
    };
    let mut head = ledger.head().clone();
    let was_followed = std::mem::take(&mut head.remembered.state.is_followed);
    ledger.save(&head).map(|()| was_followed)
}
