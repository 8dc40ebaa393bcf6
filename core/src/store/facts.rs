//! A table of facts, beside the dimension whose versions they point at.

use super::catalog::Store;
use super::ledger::Head;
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
    /// A real version, where the fact's key is one of these.
    OfKeys(&'a [Row<C>]),
}

/// A fact is unmatched if the link's spec finds it no version. One that points into pruned history is in no scope.
pub trait Facts<T: Tables> {
    /// The table's and the column's name.
    fn name(&self) -> String;

    /// Text that changes if either table, or a column that the link reads or writes, is replaced. `None` if the
    /// facts' keys, times or links may move unseen.
    fn identity(&self) -> Option<String>;

    /// Tells the column from every other, whatever it and its table are called.
    fn column_id(&self) -> String;

    /// Waits for any other link that is taking the column over. Gives the [`Facts::column_id`] of each column
    /// that shares rows with it: itself, and the same in its table's parents and partitions.
    fn claim_column(&self) -> Result<Vec<String>>;

    /// The files that hold the facts. A table gets a new one when it is emptied or rewritten.
    fn files(&self) -> Vec<u32>;

    /// Whether a linked fact may be in some other file than these.
    fn has_links_outside(&self, files: &[u32]) -> Result<bool>;

    /// How many are unlinked, and if asked, how many are linked.
    fn count(&self, with_linked: bool) -> Result<(u64, Option<u64>)>;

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

    /// Offers the head of each other dimension that the caller owns, and saves those that `edit` changes.
    fn edit_other_heads(&self, edit: impl Fn(&mut Head)) -> Result<()>;
}
