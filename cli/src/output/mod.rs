//! Results on standard output, and everything else on standard error.

mod printer;
mod terminal;
mod words;

pub use printer::Printer;
pub use terminal::{Status, Terminal, may_hold_password};
pub use words::{Tally, cell, counts, edit, finding, linked, mistake, plural, pruned};
