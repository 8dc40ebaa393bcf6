//! Bad rows: counted to the end, and then set aside with their keys, or else the cause of a refusal.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::data::page::{KeyReading, Numbering, Unit, Unreadable};
use crate::data::row::{Cell, Row};
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::{Code, Error, Result};

/// How many bad rows a message lists.
const LISTED: usize = 20;

/// The faults that make a row bad. A refusal has the code of the first of these that it found.
const FAULTS: [Code; 6] = [
    Code::InvalidFile,
    Code::InvalidValue,
    Code::NullKey,
    Code::NullTime,
    Code::DuplicateKey,
    Code::FixedChanged,
];

/// The code of a row that is set aside only because its key is.
const SAME_KEY: &str = "same_key";

pub(super) fn is_bad_row(error: &Error) -> bool {
    FAULTS[2..].contains(&error.code)
}

/// A row that a load set aside. It is a row of `scd2_rejects`, and is saved as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reject {
    /// A relation's rows have none.
    pub line: Option<u64>,
    /// `None` if it is NULL or cannot be read.
    pub key: Option<Json>,
    pub code: String,
    pub message: String,
    pub row: Json,
}

/// Where a row is in the load's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub source: usize,
    /// Zero if its source does not number its rows.
    pub number: u64,
}

impl Origin {
    pub fn of<C>((source, row): &SourceRow<C>) -> Self {
        let (source, number) = (*source, row.address.row);
        Self { source, number }
    }
}

/// A bad row, as a message names it.
#[derive(Clone, Debug)]
struct Mention {
    origin: Origin,
    key: Option<String>,
    error: Error,
}

#[derive(Debug, Default)]
pub(super) struct Rejects {
    /// `max_rejects`.
    limit: u64,
    /// For each source.
    numberings: Vec<Option<Numbering>>,
    bad_rows: u64,
    /// The bad rows, and the other rows of their keys.
    pub rows: u64,
    /// The bad rows that may be of a key which they cannot protect.
    pub keyless_rows: u64,
    /// All the rows, for as long as they are within the limit.
    kept: Vec<(Origin, Reject)>,
    /// The first bad rows, in order.
    listed: Vec<Mention>,
    headline: Option<Mention>,
}

fn count_of_rows(count: u64) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}

fn cause(error: &Error) -> String {
    match &error.detail {
        Some(detail) => format!("{}: {}", error.message, detail.trim_end_matches('.')),
        None => error.message.clone(),
    }
}

impl Rejects {
    pub fn new(limit: u64, numberings: Vec<Option<Numbering>>) -> Self {
        Self {
            limit,
            numberings,
            ..Self::default()
        }
    }

    pub fn are_too_many(&self) -> bool {
        self.rows > self.limit
    }

    /// The names of the sources that are no relations.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let parts = self.numberings.iter().flatten().flat_map(|it| &it.parts);
        parts.map(String::as_str)
    }

    /// Such as `staff.csv, line 7`.
    pub fn locate(&self, origin: Origin) -> Option<String> {
        let numbering = self.numberings.get(origin.source)?.as_ref()?;
        (origin.number > 0).then(|| numbering.locate(origin.number))
    }

    /// Counts a row, and makes its record only if that can still be wanted.
    fn keep(&mut self, origin: Origin, record: impl FnOnce() -> Result<Reject>) -> Result<()> {
        self.rows += 1;
        if self.are_too_many() {
            self.kept = Vec::new();
            return Ok(());
        }
        let (mut reject, place) = (record()?, self.locate(origin));
        reject.line = place.as_ref().map(|_| Numbering::line(origin.number));
        // A line alone does not say which of several files has it.
        let numbering = self.numberings.get(origin.source).and_then(Option::as_ref);
        if let Some(place) = place.filter(|_| numbering.is_some_and(|it| it.parts.len() > 1)) {
            reject.message = format!("{place}: {}", reject.message);
        }
        self.kept.push((origin, reject));
        Ok(())
    }

    fn mention(&mut self, mention: Mention) {
        self.bad_rows += 1;
        let rank = |it: &Mention| {
            let fault = FAULTS.iter().position(|&code| code == it.error.code);
            (fault, it.origin)
        };
        if (self.headline.as_ref()).is_none_or(|it| rank(&mention) < rank(it)) {
            self.headline = Some(mention.clone());
        }
        let place = (self.listed).partition_point(|it| it.origin <= mention.origin);
        self.listed.insert(place, mention);
        self.listed.truncate(LISTED);
    }

    /// `key` is a row that holds what could be read of its key.
    pub fn add_unreadable<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        origin: Origin,
        row: &Unreadable,
        key: Option<&Row<H::Cell>>,
    ) -> Result<()> {
        self.keyless_rows += u64::from(key.is_none() || row.key != KeyReading::Certain);
        self.mention(Mention {
            origin,
            key: key.map(|it| cx.show_key(it)),
            error: row.error.clone(),
        });
        self.keep(origin, || {
            Ok(Reject {
                line: None,
                key: key.map(|it| cx.key_json(it)).transpose()?,
                code: row.error.code.name().to_owned(),
                message: cause(&row.error),
                row: row.cells.clone(),
            })
        })
    }

    /// Counts a bad row that a sift has let go of. There is a sift only where no row may be set aside.
    pub fn add_sifted(&mut self, origin: Origin, key: String, error: Error) {
        self.rows += 1;
        let key = Some(key);
        self.mention(Mention { origin, key, error });
    }

    /// Sets aside one key's rows. `fault` is what is wrong with some of them, unless that was in another row.
    pub fn add_key<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        rows: &[SourceRow<H::Cell>],
        fault: Option<&Error>,
    ) -> Result<()> {
        let is_blamed = |row: &[H::Cell]| {
            let mut clues = fault.into_iter().flat_map(|it| &it.clues).flatten();
            clues.all(|(column, bytes)| row[*column].canonical() == bytes)
        };
        let is_any_blamed = rows.iter().any(|(_, row)| is_blamed(row));
        for source_row @ (source, row) in rows {
            let (origin, has_key) = (Origin::of(source_row), cx.null_key(row).is_none());
            let own = fault.filter(|_| is_blamed(row) || !is_any_blamed);
            self.keyless_rows += u64::from(!has_key);
            if let Some(error) = own.cloned() {
                let key = Some(cx.show_key(row));
                self.mention(Mention { origin, key, error });
            }
            self.keep(origin, || {
                let fed = (0..row.len())
                    .filter_map(|it| Some((it, cx.binding.source_name(*source, it)?)));
                let cells = fed.map(|(column, name)| Ok((name, cx.json(column, &row[column])?)));
                Ok(Reject {
                    line: None,
                    key: has_key.then(|| cx.key_json(row)).transpose()?,
                    code: own.map_or(SAME_KEY, |it| it.code.name()).to_owned(),
                    message: own.map_or("another row of its key is bad".to_owned(), cause),
                    row: cells.collect::<Result<_>>()?,
                })
            })?;
        }
        Ok(())
    }

    fn is_item(&self, origin: Origin) -> bool {
        matches!(self.numberings.get(origin.source), Some(Some(it)) if it.unit == Unit::Item)
    }

    /// A line for each of the first bad rows. Rows that would read alike share one.
    fn listing(&self) -> String {
        let line = |Mention { origin, key, error }: &Mention| {
            let is_located = !(is_bad_row(error) && self.is_item(*origin));
            let subject = match (self.locate(*origin).filter(|_| is_located), key) {
                (Some(place), Some(key)) => format!("{place}, key {key}"),
                (Some(place), None) => place,
                (None, key) => format!("Key {}", key.as_deref().unwrap_or("unknown")),
            };
            format!("{subject}: {}.", cause(error)).replace('\n', "\\n")
        };
        let mut lines = Vec::from_iter(self.listed.iter().map(line));
        lines.dedup();
        if let more @ 1.. = self.bad_rows - self.listed.len() as u64 {
            lines.push(format!("And {more} more."));
        }
        lines.join("\n")
    }

    /// The error for these rows. `advice` ends its hint.
    pub fn refuse(&self, advice: &str) -> Result<()> {
        let Some(Mention { origin, key, error }) = &self.headline else {
            return Ok(());
        };
        let mut message = match (key, self.locate(*origin)) {
            (Some(key), _) if is_bad_row(error) => format!("{} for key {key}", error.message),
            (_, Some(place)) => format!("{place}: {}", error.message),
            (_, None) => error.message.clone(),
        };
        if self.bad_rows > 1 {
            message += &format!("; {} rows are bad", self.bad_rows);
        }
        let own = error.hint.as_deref().unwrap_or("Mend the rows.");
        let mut refusal = Error::new(error.code, message).hint(format!("{own} {advice}"));
        if self.bad_rows > 1 || is_bad_row(error) || error.detail.is_some() {
            refusal = refusal.detail(self.listing());
        }
        let clues = self.listed.iter().flat_map(|it| it.error.clues.clone());
        let unreadable = self.listed.iter().filter(|it| !is_bad_row(&it.error));
        let unreadable = unreadable.filter_map(|it| it.error.rows.as_ref());
        if let Some(first) = unreadable.clone().next() {
            let same = unreadable.filter(|it| it.source == first.source);
            refusal = refusal.in_rows(
                &first.source,
                same.flat_map(|it| it.indexes.clone()).collect(),
            );
        }
        Err(refusal.clues(clues.collect()))
    }

    /// Fails if there are more than may be set aside.
    pub fn check(&self) -> Result<()> {
        let (rows, limit) = (self.rows, self.limit);
        match limit {
            _ if !self.are_too_many() => Ok(()),
            0 => self.refuse("To load the other keys meanwhile, set max_rejects in the spec."),
            _ => self.refuse(&format!(
                "The bad rows' keys have {rows} rows, and max_rejects is {limit}."
            )),
        }
    }

    /// `missed` is how many keys the load closed because the source lacked them.
    pub fn warnings(&self, missed: u64) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.rows > 0 {
            let (rows, listing) = (count_of_rows(self.rows), self.listing());
            warnings.push(format!(
                "rejected {rows}, whose keys stay as they were; see `scd2 rejects`\n{listing}"
            ));
        }
        if self.keyless_rows > 0 && missed > 0 {
            let (rows, s) = (
                count_of_rows(self.keyless_rows),
                if missed == 1 { "" } else { "s" },
            );
            warnings.push(format!("closed {missed} missing key{s}, but rejected {rows} with no readable key; if a key was closed for that, load the mended extract at the same time"));
        }
        warnings
    }

    /// In the sources' order, or else by key.
    pub fn into_records(mut self) -> Vec<Reject> {
        self.kept.sort_by_key(|(origin, _)| *origin);
        self.kept.into_iter().map(|(_, reject)| reject).collect()
    }
}
