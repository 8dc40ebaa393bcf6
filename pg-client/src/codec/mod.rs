//! A binding's values on the client's side of a connection.

mod cells;
mod columns;
mod losses;
mod order;
mod outside;
mod params;
mod parsed_page;
mod reader_thread;
mod selection;
mod sorter;
mod wire;

pub use losses::Rounding;
pub use outside::{OutsideRows, PendingRows};
pub use wire::ClientDriver;
