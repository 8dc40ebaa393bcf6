//! A table of facts, beside the dimension whose versions they point at.

use super::catalog::Store;
use super::tables::{CellOf, ScannedOf, Tables};
use crate::Result;
use crate::data::row::Row;
use crate::spec::LinkSpec;

/// Some of the facts, by what their column holds.
pub enum FactScope<'a, C> {
    /// NULL.
    Unlinked,
    /// The unknown member.
    Unknown,
    /// Anything but NULL.
    Linked,
    /// A real version, where anyone may have written the fact since this [`Facts::clock`].
    WrittenSince(u64),
    /// A real version, where the fact is from before that clock, and its key is one of these.
    OfKeys { keys: &'a [Row<C>], before: u64 },
}

pub struct FactCounts {
    pub unlinked: u64,
    pub in_scope: u64,
}

/// A fact is unmatched if the link's spec finds it no version. One that points into pruned history is in no scope.
pub trait Facts<T: Tables> {
    /// The table's and the column's name.
    fn name(&self) -> String;

    /// Text that changes if either table, or a column that the link reads or writes, is replaced.
    fn identity(&self) -> String;

    /// A count of transactions, which no write to the facts that is yet to be seen comes before. `None` if the store
    /// cannot tell when a fact was written.
    fn clock(&self) -> Result<Option<u64>>;

    /// The files that hold the facts. A table gets a new one when it is emptied or rewritten.
    fn files(&self) -> Vec<u32>;

    /// Whether a linked fact may be in some other file than these.
    fn has_links_outside(&self, files: &[u32]) -> Result<bool>;

    /// How many are unlinked, and how many are in this scope of linked facts.
    fn count(&self, scope: &FactScope<'_, CellOf<'_, T>>) -> Result<FactCounts>;

    /// Says about how many facts are to be looked at, by which the store chooses how to find their versions.
    fn expect(&self, facts: u64) -> Result<()>;

    fn count_unmatched(&self, scope: &FactScope<'_, CellOf<'_, T>>) -> Result<u64>;

    /// Points those that have a version at it. Returns how many it had to change.
    fn point(&self, scope: &FactScope<'_, CellOf<'_, T>>) -> Result<u64>;

    /// Sets the unmatched ones to this surrogate key, or to NULL. Returns how many it had to change.
    fn set_unmatched(&self, scope: &FactScope<'_, CellOf<'_, T>>, id: Option<i64>) -> Result<u64>;

    /// Gives each key that has no version at all, with its facts' earliest time in the column of the start.
    fn strangers(
        &self,
        scope: &FactScope<'_, CellOf<'_, T>>,
        each: impl FnMut(&ScannedOf<'_, T>) -> Result<()>,
    ) -> Result<()>;

    /// The first few keys of unlinked facts, for a message.
    fn show_unlinked(&self, most: usize) -> Result<Vec<String>>;
}

pub trait FactStore: Store {
    /// Finds the table, and adds the spec's column if it is absent.
    fn facts<'t>(
        &self,
        name: &str,
        spec: &LinkSpec,
        tables: &'t Self::Tables,
    ) -> Result<impl Facts<Self::Tables> + use<'t, Self>>;
}
