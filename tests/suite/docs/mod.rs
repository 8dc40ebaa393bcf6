//! The manual: its SQL runs and prints what it shows, and it leaves nothing out.
//!
//! A page's `sql` blocks run in order, in one psql session on a fresh database. A `text` block right
//! after one holds its output. `sql ignore` is not run. Its `console` blocks run in a shell, beside a database
//! with no extension and the files that blocks such as `yaml file=spec.yaml` hold.
//!
//! `SCD2_PAGE=text` runs only the pages whose path contains the text, and `SCD2_UPDATE_DOCS=1`
//! rewrites their outputs.

mod console;
mod examples;
mod feeds;
mod links;
mod page;
mod references;
