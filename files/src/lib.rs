//! Files and Arrow streams, as readers for a load.
//!
//! Each reader yields the text that Postgres would take for the wanted type. `docs/files.md` has the rules.
//!
//! | Module | Does |
//! |---|---|
//! | `open`, `source` | Pick a format for some bytes. |
//! | `text`, `workbook`, `columnar` | Read one family of formats each. |
//! | `table` | Finds the header and the totals among the rows of delimited text or a sheet. |
//! | `spelling` | Respells dates and numbers, as each column's cells settle. |
//! | `profile` | Proposes types and a key. |
//! | `preview` | Gives a workbook, or text in any encoding, as text for a person to read. |
//!
//! Nothing here starts a thread, and only [`open`] touches the file system.

#![forbid(unsafe_code)]

#[cfg(feature = "columnar")]
mod columnar;
mod errors;
mod limits;
mod numbered;
mod open;
mod options;
mod panics;
mod parts;
mod preview;
pub mod profile;
mod source;
mod spelling;
mod table;
mod text;
mod workbook;

pub use open::{File, from_bytes, open};
pub use options::{Character, Format, Options, Quote};
pub use parts::Parts;
pub use preview::Preview;
#[cfg(feature = "columnar")]
pub use {arrow_array, open::from_arrow};
