//! Results on standard output, and everything else on standard error.

mod csv;
mod grid;
mod printer;
mod terminal;
mod words;

pub use csv::Csv;
pub use grid::Grid;
pub use printer::Printer;
pub use terminal::{Status, Terminal, may_hold_password};
pub use words::{
    Tally, call, cell, counts, edit, finding, linked, mistake, plural, printable, pruned,
};
