//! The text of the project that `scd2 init` writes.

use scd2_core::binding::loose_name;
use scd2_core::spec::document::yaml;
use scd2_files::profile::{Column, Proposal};

/// The default layout's columns, which a source may have too.
const BOOKKEEPING: [&str; 5] = [
    "version_id",
    "valid_from",
    "valid_to",
    "is_current",
    "row_hash",
];

pub enum Origin {
    Files {
        patterns: Vec<String>,
        is_series: bool,
    },
    Relation {
        name: String,
        is_elsewhere: bool,
    },
}

pub struct Draft {
    pub target: String,
    pub origin: Origin,
    pub proposal: Proposal,
    /// `None` if the key is a guess.
    pub key_reason: Option<&'static str>,
    /// The caller's own types, as they were written.
    pub chosen: Vec<(String, String)>,
}

/// YAML, a line at a time.
struct Lines(String);

impl Lines {
    fn add(&mut self, depth: usize, line: &str) {
        self.0 += &format!("{}{line}\n", "  ".repeat(depth));
    }

    fn explain(&mut self, depth: usize, reason: &str, line: &str) {
        self.add(depth, &format!("# {reason}"));
        self.add(depth, line);
    }
}

impl Draft {
    pub fn text(&self) -> String {
        let mut lines = Lines(String::new());
        lines.explain(
            0,
            "Written by scd2 init. Check its guesses, and then load with: scd2 run",
            "dimensions:",
        );
        lines.add(1, &format!("- target: {}", yaml::text(&self.target)));
        match &self.origin {
            Origin::Files {
                patterns,
                is_series,
            } => self.write_files(patterns, *is_series, &mut lines),
            Origin::Relation { name, is_elsewhere } => {
                lines.add(2, &format!("source: {}", yaml::text(name)));
                if *is_elsewhere {
                    lines.explain(
                        2,
                        "Set this variable to the source's connection, which may hold a password.",
                        "source_db: ${SOURCE_DB}",
                    );
                }
            }
        }
        self.write_spec(&mut lines);
        lines.0
    }

    /// What the target is to call a column.
    fn name(&self, column: &Column) -> String {
        match self.is_typed(column) {
            true => self.proposal.plain_name(column),
            false => column.name.clone(),
        }
    }

    fn chosen(&self, column: &Column) -> Option<&String> {
        let chosen = self
            .chosen
            .iter()
            .find(|it| loose_name(&it.0) == loose_name(&column.name));
        chosen.map(|it| &it.1)
    }

    /// Whether the project gives its type.
    fn is_typed(&self, column: &Column) -> bool {
        !column.is_stated || self.chosen(column).is_some()
    }

    fn names(&self, columns: &[usize]) -> String {
        let names = columns
            .iter()
            .map(|&it| self.name(&self.proposal.columns[it]));
        yaml::list(&Vec::from_iter(names))
    }

    fn write_files(&self, patterns: &[String], is_series: bool, lines: &mut Lines) {
        lines.add(2, &format!("file: {}", yaml::list(patterns)));
        if is_series {
            lines.explain(2, "Each file is the extract of the date in its name. One that is loaded is passed over.", "as_of_from_name: true");
        }
        for (name, value) in self.proposal.options.stated() {
            let line = format!(
                "{}: {value}",
                if name == "null" { "null_text" } else { name }
            );
            match name {
                "skip_totals" => lines.explain(
                    2,
                    "Leave out the totals or notes at the end, in each file that has any.",
                    &line,
                ),
                "null" => lines.explain(2, "This cell means NULL, in every column.", &line),
                "decimal_comma" | "date_format" => {
                    lines.explain(2, "For a later file, whose cells may not settle it.", &line)
                }
                _ => lines.add(2, &line),
            }
        }
        let mut typed = self
            .proposal
            .columns
            .iter()
            .filter(|it| self.is_typed(it))
            .peekable();
        if typed.peek().is_some() {
            lines.explain(
                2,
                "Each is a type that all its column's cells fit.",
                "types:",
            );
        }
        for column in typed {
            let ty = self
                .chosen(column)
                .cloned()
                .unwrap_or_else(|| column.ty.to_string());
            let reason = column.reason.as_ref().map(|it| {
                format!(
                    "  # {}",
                    it.replace(
                        |it: char| it.is_control() || "\u{2028}\u{2029}".contains(it),
                        " "
                    )
                )
            });
            lines.add(
                3,
                &format!(
                    "{}: {}{}",
                    yaml::text(&self.name(column)),
                    yaml::text(&ty),
                    reason.unwrap_or_default()
                ),
            );
        }
    }

    fn write_spec(&self, lines: &mut Lines) {
        let Proposal {
            columns,
            key,
            rows,
            untracked,
            bad_rows,
            ..
        } = &self.proposal;
        lines.add(2, "spec:");
        let nearly = if *bad_rows > 0 { "nearly all of " } else { "" };
        let guess = format!(
            "A guess: the likeliest that tells {nearly}the {rows} rows apart. It must never change for a member."
        );
        lines.explain(
            3,
            self.key_reason.unwrap_or(&guess),
            &format!("key: {}", self.names(key)),
        );
        lines.explain(3, "Each extract is taken to be whole, so a key that it lacks has ended. If not, write keep.", "missing: close");
        if !untracked.is_empty() {
            let reason = "These changed in nearly every row between the last two extracts, so they open no version.";
            lines.explain(3, reason, &format!("untracked: {}", self.names(untracked)));
        }
        if *bad_rows > 0 {
            let reason =
                "So many rows are bad now. A load sets them aside, and scd2 rejects lists them.";
            lines.explain(3, reason, &format!("max_rejects: {bad_rows}"));
        }
        lines.explain(
            3,
            "Keep what the table said before each load, for an audit.",
            "keep_revisions: all",
        );
        let taken = BOOKKEEPING.iter().filter(|name| {
            columns
                .iter()
                .any(|it| self.name(it).eq_ignore_ascii_case(name))
        });
        let renamed = Vec::from_iter(taken.map(|name| format!("{name}: scd_{name}")));
        if !renamed.is_empty() {
            lines.explain(
                3,
                "The source has columns of the usual names.",
                &format!("layout: {{{}}}", renamed.join(", ")),
            );
        }
    }
}
