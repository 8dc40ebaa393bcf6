//! The command line. The comments here are its help.

mod flags;
mod follower;
mod source;

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand};

use flags::json;
pub use flags::{Import, KeySpan, Link, Load, Prune, Run, Show, Spec, Target};
pub use follower::Follower;
pub use source::{Init, Source, relation};

const EXAMPLES: &str = "Examples:
  scd2 init staff.xlsx && scd2 run
  scd2 apply mart.dimemployee --source staging.employee --spec employee.yaml
  scd2 apply mart.dimemployee --file extracts/2024-03-02.csv --as-of 2024-03-02
  scd2 plan mart.dimemployee
  scd2 undo mart.dimemployee
  scd2 follow public.customer --into history

Exit status: 0 for success, 1 for a refusal or a failed check, 2 for wrong usage, and 3 when the server cannot be
reached or the connection is lost.";

/// Load slowly changing dimensions into any Postgres, from a short spec
#[derive(Parser)]
#[command(name = "scd2", bin_name = "scd2", version, after_help = EXAMPLES, max_term_width = 120)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// A URL, a keyword string or a database's name, as psql takes it [default: the PG* variables]
    #[arg(long, short, global = true, value_name = "CONNECTION")]
    pub db: Option<String>,
    /// Print an object a line, with the SQL function's column names
    #[arg(long, global = true)]
    pub json: bool,
    /// Memory for comparing and sorting, past which a load uses temporary files [default: 192]
    #[arg(long, global = true, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    pub memory: Option<u32>,
    /// Why, in your own words. It is kept with any load or undo that this makes
    #[arg(long, global = true, value_name = "TEXT")]
    pub note: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a project file for some extracts or a relation, with guesses at its types and key
    #[command(after_help = "Examples:
  scd2 init staff.xlsx
  scd2 init extracts/staff_*.csv --target mart.dimemployee
  scd2 init --source staging.employee")]
    Init(Init),
    /// Create the target if it is absent, and load it
    #[command(after_help = "Examples:
  scd2 apply mart.dimemployee --source staging.employee --spec employee.yaml
  scd2 apply mart.dimemployee --file extracts/2024-03-02.csv --as-of 2024-03-02
  scd2 apply mart.dimemployee --file 'extracts/*.xlsx' --as-of-from-name
  scd2 apply mart.dimemployee --source-db \"$REPLICA\" --source public.employee
  scd2 apply mart.dimemployee")]
    Apply {
        #[command(flatten)]
        load: Load,
        /// Your scheduler's number for the run
        #[arg(
            long,
            value_name = "NUMBER",
            allow_negative_numbers = true,
            help_heading = "Options"
        )]
        run_id: Option<i64>,
    },
    /// Show what apply would do
    #[command(after_help = "Examples:
  scd2 plan mart.dimemployee
  scd2 plan mart.dimemployee --file late.csv --as-of 2024-02-01 --override 'late: splice' --json")]
    Plan(Load),
    /// Load the dimensions of a project file and link its facts, in one transaction
    #[command(after_help = "Examples:
  scd2 run
  scd2 run warehouse/scd2.yaml --plan

A project file:
  dimensions:
    - {target: mart.dimemployee, source: staging.employee, spec: employee.yaml}
    - {target: mart.dimproduct, file: products.csv, spec: {key: sku}}
  links:
    - {fact: mart.fact_sale, target: mart.dimproduct, spec: {time: sold_on, column: product_version}}")]
    Run(Run),
    /// Keep every committed state of live tables, until it is stopped
    #[command(after_help = "Examples:
  scd2 follow public.customer --into history
  scd2 follow public.customer public.address --source-db \"$APP\" --into history --db \"$WAREHOUSE\"
  scd2 follow --into history --once

In a project file:
  follow:
    into: history
    source_db: ${APP}
    tables:
      public.address:
      public.customer: {ignore: password_hash, readers: true}")]
    Follow {
        #[command(flatten)]
        follower: Follower,
        /// Catch up with what has been committed, and exit
        #[arg(long)]
        once: bool,
    },
    /// Stop following some tables, or drop the slot and the publication. The history stays
    #[command(
        after_help = "Examples:\n  scd2 unfollow --into history\n  scd2 unfollow public.address --into history"
    )]
    Unfollow {
        #[command(flatten)]
        follower: Follower,
        /// Do not touch the source: it is gone, or this history is a copy
        #[arg(long, conflicts_with = "tables")]
        leave_slot: bool,
    },
    /// Remember a source and spec without loading
    #[command(
        after_help = "Example:\n  scd2 register mart.dimemployee --source staging.employee --spec employee.yaml"
    )]
    Register {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        spec: Spec,
        #[command(flatten)]
        source: Source,
    },
    /// Take back the newest load that changed something
    #[command(
        after_help = "Examples:\n  scd2 undo mart.dimemployee\n  scd2 undo mart.dimemployee --load-id 41"
    )]
    Undo {
        #[command(flatten)]
        target: Target,
        /// Take back every load from this one on
        #[arg(long, value_name = "NUMBER")]
        load_id: Option<i64>,
    },
    /// Remove one key for good
    #[command(after_help = "Example:\n  scd2 erase mart.dimemployee --key '{\"employee_id\": 7}'")]
    Erase {
        #[command(flatten)]
        target: Target,
        /// The key's columns and their values
        #[arg(long, value_name = "JSON", value_parser = json)]
        key: serde_json::Value,
        /// Keep later loads from bringing the key back; with false, no longer
        #[arg(long, default_missing_value = "true", num_args = 0..=1)]
        suppress: Option<bool>,
    },
    /// Print the versions as they are, or as they stood earlier
    #[command(after_help = "Examples:
  scd2 show mart.dimemployee --key '{\"employee_id\": 7}'
  scd2 show mart.dimemployee --at 2024-03-31 --known-at '2024-04-10 09:00' --csv > march.csv")]
    Show(Show),
    /// Tell what each load and undo did to one key
    #[command(
        after_help = "Example:\n  scd2 history mart.dimemployee --key '{\"employee_id\": 7}'"
    )]
    History {
        #[command(flatten)]
        target: Target,
        /// The key's columns and their values
        #[arg(long, value_name = "JSON", value_parser = json)]
        key: serde_json::Value,
    },
    /// Show each key that differs between two times
    #[command(
        after_help = "Example:\n  scd2 diff mart.dimemployee --from-time 2024-01-01 --to-time 2024-04-01"
    )]
    Diff {
        #[command(flatten)]
        target: Target,
        #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
        from_time: String,
        /// [default: the open versions]
        #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
        to_time: Option<String>,
    },
    /// Show what a load did
    #[command(
        after_help = "Examples:\n  scd2 changes mart.dimemployee\n  scd2 changes mart.dimemployee --load-id 41"
    )]
    Changes {
        #[command(flatten)]
        target: Target,
        /// [default: the newest load that changed something]
        #[arg(long, value_name = "NUMBER")]
        load_id: Option<i64>,
    },
    /// List the source rows that a load set aside
    #[command(
        after_help = "Examples:\n  scd2 rejects mart.dimemployee\n  scd2 rejects mart.dimemployee --load-id 41 --json"
    )]
    Rejects {
        #[command(flatten)]
        target: Target,
        /// [default: the newest load]
        #[arg(long, value_name = "NUMBER")]
        load_id: Option<i64>,
    },
    /// Point each fact at the version that held at its time
    #[command(
        after_help = "Example:\n  scd2 link mart.fact_sale mart.dimemployee --spec sale_employee.yaml"
    )]
    Link(Link),
    /// Set columns of one key over a span of time
    #[command(after_help = "Example:
  scd2 correct mart.dimemployee --key '{\"employee_id\": 7}' --new-values '{\"title\": \"Agent\"}' \\
    --valid-from 2024-03-01 --valid-to 2024-04-01")]
    Correct {
        #[command(flatten)]
        span: KeySpan,
        /// The columns to set, and their values
        #[arg(long, value_name = "JSON", value_parser = json)]
        new_values: serde_json::Value,
    },
    /// Say that one key did not exist over a span of time
    #[command(after_help = "Example:
  scd2 retract mart.dimemployee --key '{\"employee_id\": 7}' --valid-from 2024-03-01 --valid-to 2024-03-08")]
    Retract(KeySpan),
    /// Say that one key did exist over a span of time, with the values that it last had
    #[command(after_help = "Example:
  scd2 reinstate mart.dimemployee --key '{\"employee_id\": 7}' --valid-from 2024-03-01 --valid-to 2024-03-08")]
    Reinstate(KeySpan),
    /// Create or replace a view that joins histories
    #[command(after_help = "Example:
  scd2 join mart.customer_360 --spec customer_360.yaml

Its spec:
  from: dim_customer
  columns: [name, tier]
  join:
    - {dimension: dim_address, by: address_id, columns: [city]}")]
    Join {
        #[arg(value_parser = relation)]
        view: String,
        /// The join's spec, as YAML or JSON
        #[arg(long, value_name = "FILE")]
        spec: PathBuf,
    },
    /// Show how fresh each dimension and follower is, and fail if one is behind
    #[command(after_help = "Examples:\n  scd2 status\n  scd2 status --max-age 26h --json")]
    Status {
        /// What is older is stale, such as 26h or '15 minutes' [default: no limit]
        #[arg(long, value_name = "SPAN")]
        max_age: Option<String>,
        /// The followers' source, to ask it how much WAL they hold now
        #[arg(long, value_name = "CONNECTION")]
        source_db: Option<String>,
    },
    /// Drop a dimension with its readers and companions, or the companions of a dropped one
    #[command(after_help = "Example:\n  scd2 drop mart.dimemployee --yes")]
    Drop {
        #[command(flatten)]
        target: Target,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Remove a change feed's old logged rows, and old versions if asked, for good
    #[command(
        after_help = "Example:\n  scd2 prune mart.dimaccount --before 2022-01-01 --versions --dry-run"
    )]
    Prune(Prune),
    /// Find broken history, and fail if there is any
    #[command(
        after_help = "Examples:\n  scd2 check mart.dimemployee\n  scd2 check snapshots.orders --spec orders.yaml"
    )]
    Check {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        spec: Spec,
    },
    /// List the fixes for broken history, or make them
    #[command(
        after_help = "Examples:\n  scd2 repair mart.dimemployee\n  scd2 repair mart.dimemployee --dry-run=false"
    )]
    Repair {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        spec: Spec,
        /// With false, make the fixes
        #[arg(long, default_value = "true", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
        dry_run: bool,
    },
    /// Check all your dimensions
    #[command(after_help = "Examples:\n  scd2 audit\n  scd2 audit --raise=false --json")]
    Audit {
        /// With false, succeed even if one is broken
        #[arg(long, default_value = "true", default_missing_value = "true", num_args = 0..=1, action = ArgAction::Set)]
        raise: bool,
    },
    /// List the mistakes in specs or projects, and with a source or a database check the columns too
    #[command(after_help = "Examples:
  scd2 validate specs/*.yaml
  scd2 validate --spec employee.yaml --file extracts/2024-03-02.csv
  scd2 validate mart.dimemployee --spec employee.yaml --db \"$WAREHOUSE\"
  scd2 validate scd2.yaml --db \"$WAREHOUSE\"")]
    Validate {
        /// A target, or files that end in .yaml, .yml or .json [default: scd2.yaml]
        #[arg(value_name = "TARGET|FILE")]
        names: Vec<String>,
        #[command(flatten)]
        spec: Spec,
        #[command(flatten)]
        source: Source,
    },
    /// Turn another tool's configuration into a spec, or a dbt project into a project file
    #[command(
        after_help = "Examples:\n  scd2 import dbt snapshots/orders.sql > orders.yaml\n  dbt parse && scd2 import dbt . > scd2.yaml"
    )]
    Import(Import),
    /// List the loads of one dimension, or of all
    #[command(after_help = "Example:\n  scd2 loads mart.dimemployee")]
    Loads {
        #[arg(value_parser = relation)]
        target: Option<String>,
    },
    /// List your dimensions, with what each remembers
    #[command(after_help = "Example:\n  scd2 dimensions --json")]
    Dimensions,
    /// Print a script that completes these commands in a shell
    #[command(
        after_help = "Examples:\n  source <(scd2 completions bash)\n  scd2 completions fish | source"
    )]
    Completions { shell: clap_complete::Shell },
}
