//! What a load does about the bad rows that the engine shows it while reading.

use std::ops::Bound;

use super::Load;
use super::rejects::Origin;
use crate::Result;
use crate::data::page::{KeyReading, Unreadable};
use crate::data::row::Row;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::duplicate;
use crate::spec::{Input, Late, Missing, NewColumns};

impl Load<'_> {
    /// Whether rows may be set aside. Then none may be let go of before all its key's rows have been seen.
    pub fn sets_rows_aside(&self) -> bool {
        self.binding.spec.max_rejects > 0
    }

    /// Takes a row that cannot be read. Says whether its key, which `cells` holds, is to be set aside too.
    pub fn take_unreadable<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        origin: Origin,
        row: &Unreadable,
        cells: &Row<H::Cell>,
    ) -> Result<bool> {
        self.counts.source_rows += 1;
        let key =
            Some(cells).filter(|it| row.key != KeyReading::Failed && cx.null_key(it).is_none());
        // Nothing of a suppressed key may be stored, not even as a reject.
        if key.is_some_and(|it| self.suppressed.holds(self.binding, it)) {
            self.counts.late += 1;
            return Ok(false);
        }
        self.rejects.add_unreadable(cx, origin, row, key)?;
        Ok(key.is_some())
    }

    /// Takes a row that differs from one that a [`super::Sift`] has passed over for the same key.
    pub fn take_duplicate<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        origin: Origin,
        key: &[H::Cell],
    ) {
        let error = duplicate(self.binding.spec.input).blaming(key, &self.binding.key);
        self.rejects.add_sifted(origin, cx.show_key(key), error);
    }

    /// Fails if rows were set aside that no later load could put right.
    pub(super) fn require_mendable(&self) -> Result<()> {
        let (binding, spec) = (self.binding, &self.binding.spec);
        let can_fill = spec.new_columns == NewColumns::Fill || binding.stamp.is_some();
        if can_fill && !self.is_first_load && !binding.transition.new_columns.is_empty() {
            return self.rejects.refuse(
                "Only this load can fill the new columns in place, so it sets no row aside.",
            );
        }
        let stored = self.state.newest.map_or(Bound::Unbounded, Bound::Excluded);
        if spec.input == Input::StackedSnapshots
            && spec.late() != Late::Splice
            && self.extracts.times((stored, Bound::Unbounded)).count() > 1
        {
            return self.rejects.refuse(
                "Once mended, all but the newest of these snapshots would be late, so it sets no row aside. Load them one at a time, or set late: splice.",
            );
        }
        if spec.missing == Missing::Delete
            && self.rejects.keyless_rows > 0
            && self.extracts.missed() > 0
        {
            return self.rejects.refuse("A row with no readable key is not set aside while missing: delete removes versions, which may be its own.");
        }
        Ok(())
    }
}
