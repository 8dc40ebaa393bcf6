//! `scd2_erase`: removes one key from the target, the event log and every journal.

use scd2_core::Result;
use scd2_core::host::compare_rows;
use scd2_core::revision::Decision;
use scd2_core::undo::Journal;
use serde_json::Value as Json;

use crate::dimension::Dimension;
use crate::inspect::Opened;
use crate::pg::Spi;
use crate::target::Access;
use crate::writer::Writer;

/// Returns how many rows the target had for the key.
pub fn erase(target: &str, key: &Json) -> Result<u64> {
    let Opened {
        relation,
        ledger,
        binding,
        ..
    } = Opened::new(Spi::Writing, target, None, Access::Write)?;
    let mut dimension = Dimension::of_target(Spi::Writing, &binding, &relation, ledger.as_ref())?;
    dimension.target.tell_duplicates_apart();
    let mut writer = Writer::new(&dimension, None)?;
    let removed = dimension.columns.batch(None, |cx| {
        let member = dimension
            .fetch(cx, &[&cx.key_from_json(key)?])?
            .pop()
            .unwrap_or_default();
        let decision = Decision::erasing(cx, member.stored, member.logged);
        let removed = decision.target.before.len() as u64;
        writer.write(cx, &[decision]).map(|()| removed)
    })?;
    writer.finish()?;
    let Some(mut ledger) = ledger else {
        return Ok(removed);
    };
    for chunk in ledger.chunks(None)? {
        let slot = ledger.slot(chunk.load_id)?;
        let journal = slot
            .map(|slot| Journal::of_keys(&binding, &slot))
            .unwrap_or_default();
        dimension.columns.batch(None, |cx| {
            let (key, (entries, spelling)) = (cx.key_from_json(key)?, ledger.entries(chunk)?);
            let mut others = Vec::with_capacity(entries.len());
            for entry in &entries {
                let its_key = cx.host.spelling(spelling, || journal.key(cx, entry))?;
                if compare_rows(cx.host, &binding.key, &its_key, &key).is_ne() {
                    others.push(entry.clone());
                }
            }
            if others.len() < entries.len() {
                ledger.replace_entries(chunk, &others, spelling)
            } else {
                Ok(())
            }
        })?;
    }
    ledger.has_erased = true;
    ledger.save().map(|()| removed)
}
