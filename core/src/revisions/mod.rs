//! Revisions: what each call did to each row, from which a table is taken back to an earlier state.
//!
//! A revision is a row with the revised table's own columns, and [a few more](crate::binding::RevisionColumns).
//! Every batch that a call writes takes the next batch number, and so does the [`Call`] when it ends.
//!
//! | Call | Batch | Action | id | city | valid_from | valid_to | Start of the row that it left |
//! |---|---|---|---|---|---|---|---|
//! | Load 1 | 1 | [`Action::Added`] | 7 | | | | January |
//! | Load 2 | 3 | [`Action::Succeeded`] | 7 | | January | | March |
//! | Its undo | 5 | [`Action::Ended`] | 7 | | January | March | |
//! | | 5 | [`Action::Removed`] | 7 | Bergen | March | | |
//!
//! [`RevisedTable::record`] makes revisions of a key's edits, and [`RevisedTable::reverse`] makes the edits that
//! take them back. The target and the log each have revisions of their own, but only the target's are ever shown.

mod calls;
mod fingerprint;
mod record;
mod retype;
mod reverse;
mod rewind;
mod slot;
mod table;

pub use calls::{Call, CallKind, Extent};
pub use fingerprint::{Fingerprinter, sum_of_hashes};
pub use retype::renamed_labels;
pub use rewind::Rewind;
pub use slot::{CheckedColumn, Recorded, Slot};
pub use table::{Action, BatchNumber, RevisedTable, Side};
