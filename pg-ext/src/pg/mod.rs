//! Postgres's C API. What leaves this module has no datum or pointer in it that safe code could misuse.
//!
//! Errors unwind as Rust panics up to [`error::boundary`], which raises them again.

mod bulk;
mod bundle;
mod call;
mod cast;
mod catalog;
mod cells;
mod codec;
mod columns;
mod encode;
mod encoding;
mod error;
mod formats;
mod heap;
mod lookup;
mod output;
mod packed;
mod progress;
mod recycler;
mod rising;
mod scope;
mod scratch;
mod session;
mod shared;
mod sift;
mod sorter;
mod spi;
mod text;
mod types;

pub use call::{FunctionCall, Reply, enter};
pub use encoding::spelled_within;
pub use error::warn;
pub use heap::{Tidy, require_room, require_room_for_json};
pub use progress::Progress;
pub use scope::with_faithful_input;
pub use session::{InServer, clock};
pub use text::is_jsonb;
