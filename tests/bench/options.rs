//! What to run, from environment variables: `make bench SECTIONS=shapes SHAPES=uuid ROWS=200000`.
//! Lists are separated by commas or spaces, and may be `all`.

use crate::shape::Shape;

const SECTIONS: &[&str] = &[
    "headline",
    "aged",
    "hash",
    "shapes",
    "scale",
    "memory",
    "changes",
    "parent",
    "link",
    "join",
    "command",
    "command-small",
    "command-memory",
    "follow",
    "follow-memory",
    "follow-batches",
    "npm",
    "playground",
];
const PEERS: &[&str] = &["scd2", "sql", "dbt", "sqlmesh", "dlt", "duckdb", "floor"];

pub struct Options {
    /// `SECTIONS`, by default `headline`.
    pub sections: Vec<&'static str>,
    /// `PEERS`, by default all. scd2 always runs, and so does the library that `BASELINE` names.
    pub peers: Vec<&'static str>,
    /// `SHAPES`, by default all.
    pub shapes: Vec<&'static str>,
    /// `ROWS`, by default one million. Each section derives its sizes from this.
    pub rows: u64,
    /// `RUNS`, by default 3.
    pub runs: usize,
    /// `SETTINGS`: further server settings, such as `shared_buffers=8GB`.
    pub settings: Vec<String>,
    /// `CHART`: a file for the headline as an SVG chart.
    pub chart: Option<String>,
}

impl Options {
    pub fn from_env() -> Result<Options, String> {
        let shapes: Vec<_> = Shape::variants().iter().map(|shape| shape.name).collect();
        let mut peers = choice("PEERS", PEERS, PEERS)?;
        peers.extend(std::env::var_os("BASELINE").map(|_| "baseline"));
        Ok(Options {
            sections: choice("SECTIONS", SECTIONS, &["headline"])?,
            peers,
            shapes: choice("SHAPES", &shapes, &shapes)?,
            rows: number("ROWS", 1_000_000, 1_000)?,
            runs: number("RUNS", 3, 1)? as usize,
            settings: words("SETTINGS"),
            chart: std::env::var("CHART").ok(),
        })
    }
}

fn words(variable: &str) -> Vec<String> {
    let text = std::env::var(variable).unwrap_or_default();
    let text = text.replace(',', " ");
    text.split_whitespace().map(str::to_owned).collect()
}

fn choice(
    variable: &str,
    known: &[&'static str],
    default: &[&'static str],
) -> Result<Vec<&'static str>, String> {
    let find = |word: &String| {
        let found = known.iter().copied().find(|name| name == word);
        found.ok_or_else(|| format!("{variable} takes all, or some of {known:?}, not {word:?}"))
    };
    match words(variable).as_slice() {
        [] => Ok(default.to_vec()),
        [word] if word == "all" => Ok(known.to_vec()),
        words => words.iter().map(find).collect(),
    }
}

fn number(variable: &str, default: u64, least: u64) -> Result<u64, String> {
    let Ok(text) = std::env::var(variable) else {
        return Ok(default);
    };
    let number = text.parse().ok().filter(|number| *number >= least);
    number.ok_or_else(|| format!("{variable} takes a whole number from {least} up, not {text:?}"))
}
