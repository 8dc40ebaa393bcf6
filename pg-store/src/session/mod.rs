//! What the store needs of a way to reach Postgres: from inside the server, or over a connection.

mod catalog;
mod codec;
mod statements;

pub use catalog::{Attribute, Kind, Listing, Name, Oid, Relation, TypeFacts, TypeId, dropped};
pub use codec::{BulkInsert, Codec, Driver, Feed, Item, Param, Query, changed_type};
pub use statements::{Db, Mode, Published, Session, Texts};
