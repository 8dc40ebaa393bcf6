//! What `follow` and `unfollow` share.

use std::path::PathBuf;

use clap::Args;

use super::source::relation;

#[derive(Args)]
pub struct Follower {
    /// Tables of the source, such as public.customer
    #[arg(value_name = "TABLE", value_parser = relation)]
    pub tables: Vec<String>,
    /// The schema that has a dimension for each table [default: the project's]
    #[arg(long, value_name = "SCHEMA", value_parser = relation)]
    pub into: Option<String>,
    /// The server that has the tables [default: the project's, or else --db]
    #[arg(long, value_name = "CONNECTION")]
    pub source_db: Option<String>,
    /// A project whose follow has the tables and their specs [default: scd2.yaml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub project: Option<PathBuf>,
}
