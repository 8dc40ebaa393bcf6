//! Reads extracts, and proposes how to load them.

use scd2_core::binding::loose_name;
use scd2_core::data::convention::Convention;
use scd2_core::data::page::{Numbering, Page, Reader};
use scd2_core::{Code, Error, Result, SqlType};

use super::key::{self, Candidate};
use super::sample::Sample;
use super::tally::{Tally, Verdict};
use crate::errors::column;
use crate::open::File;
use crate::options::Options;
use crate::spelling::{BarePoint, Speller};

/// A column is proposed as untracked if it changes for this percentage of at least so many keys.
const NEARLY_ALL: usize = 90;
const LEAST_KEYS: usize = 3;

struct Surveyed {
    name: String,
    /// The type that the source or the caller states.
    stated: Option<SqlType>,
    tally: Tally,
    /// How many of the extracts have it.
    extracts: usize,
}

pub struct Survey {
    options: Options,
    speller: Speller,
    bare_point: BarePoint,
    /// With a part for each extract.
    numbering: Option<Numbering>,
    columns: Vec<Surveyed>,
    /// Of the last two extracts.
    samples: Vec<Sample>,
    /// The most that any extract has.
    unreadable_rows: usize,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub ty: SqlType,
    /// The source or the caller has said what type it is.
    pub is_stated: bool,
    /// False if no cell gave its type anything to go by.
    pub has_values: bool,
    pub reason: Option<String>,
}

/// Columns are given by their position in `columns`.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub columns: Vec<Column>,
    /// Empty if no columns tell the rows apart.
    pub key: Vec<usize>,
    /// How many rows the key was tried on.
    pub rows: usize,
    pub untracked: Vec<usize>,
    /// The most that a load of one extract would find, as far as they were looked for.
    pub bad_rows: usize,
    /// The caller's, and those that the cells have shown.
    pub options: Options,
}

impl Proposal {
    /// What the target is to call a column that is given its type: in snake case, unless another would be called so too.
    pub fn plain_name(&self, column: &Column) -> String {
        let own = loose_name(&column.name);
        let alike = self.columns.iter().filter(|it| loose_name(&it.name) == own);
        match alike.count() == 1 && !own.is_empty() {
            true => snake_case(&column.name),
            false => column.name.clone(),
        }
    }
}

pub fn snake_case(name: &str) -> String {
    let words = name
        .split(|it: char| it.is_whitespace() || it == '-')
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_").to_lowercase()
}

impl Survey {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            speller: Speller::new(options)?,
            bare_point: BarePoint::Decimal,
            numbering: None,
            columns: Vec::new(),
            samples: Vec::new(),
            unreadable_rows: 0,
        })
    }

    /// Extracts come oldest first. `types` are those that the caller has chosen.
    pub fn add_file(&mut self, mut file: File, types: &[(String, SqlType)]) -> Result<()> {
        self.bare_point = file.bare_point;
        self.add(&mut *file.cells, types)
    }

    /// The same for any reader.
    pub fn add(&mut self, reader: &mut dyn Reader, types: &[(String, SqlType)]) -> Result<()> {
        let layout = reader.layout().clone();
        let numbering = self.numbering.get_or_insert_with(|| Numbering {
            parts: Vec::new(),
            ..layout.numbering
        });
        let part = numbering.parts.len();
        numbering.parts.push(layout.name);
        let mut positions = Vec::new();
        for heading in &layout.headings {
            let is_it = |name: &str| loose_name(name) == loose_name(&heading.name);
            let known = (0..self.columns.len())
                .find(|it| !positions.contains(it) && part > 0 && is_it(&self.columns[*it].name));
            positions.push(known.unwrap_or(self.columns.len()));
            self.columns.extend(known.is_none().then(|| {
                Surveyed {
                    name: heading.name.clone(),
                    stated: types
                        .iter()
                        .find(|it| is_it(&it.0))
                        .map(|it| it.1.clone())
                        .or(heading.ty.clone()),
                    tally: Tally::default(),
                    extracts: 0,
                }
            }));
        }
        positions
            .iter()
            .for_each(|&it| self.columns[it].extracts += 1);
        let wanted = layout
            .headings
            .iter()
            .map(|it| it.ty.clone().unwrap_or(SqlType::Text));
        let wanted = Vec::from_iter(wanted.enumerate());
        let has_untyped = positions
            .iter()
            .any(|&it| self.columns[it].stated.is_none());
        let (mut sample, mut page, mut unreadable) =
            (Sample::new(positions.clone()), Page::default(), 0);
        while has_untyped || !sample.is_full() {
            page.clear();
            reader.read(&wanted, &mut page)?;
            if page.rows() == 0 {
                break;
            }
            page.number_as_part(part);
            unreadable += self.add_page(&page, &positions, &mut sample);
        }
        self.unreadable_rows = self.unreadable_rows.max(unreadable);
        self.samples.drain(..self.samples.len().saturating_sub(1));
        self.samples.push(sample);
        Ok(())
    }

    /// Gives the number of its rows that cannot be read.
    fn add_page(&mut self, page: &Page, positions: &[usize], sample: &mut Sample) -> usize {
        let mut is_bad = vec![false; page.rows()];
        page.faults().iter().for_each(|it| is_bad[it.row] = true);
        for row in (0..page.rows()).filter(|&it| !is_bad[it]) {
            for ((index, cell), &position) in
                (row * positions.len()..).zip(page.row(row)).zip(positions)
            {
                if let Surveyed {
                    stated: None,
                    tally,
                    ..
                } = &mut self.columns[position]
                {
                    tally.add(
                        cell,
                        page.written(index).is_none(),
                        page.number(row),
                        &mut self.speller,
                    );
                }
            }
            if !sample.is_full() {
                sample.add(page.row(row));
            }
        }
        is_bad.into_iter().filter(|it| *it).count()
    }

    /// `subject` is what the table is called, and `key` the caller's choice, if any.
    ///
    /// Fails if a column's dates or numbers can be read in two ways.
    pub fn propose(&self, subject: &str, key: &[String]) -> Result<Proposal> {
        let mut options = self.options.clone();
        let columns = self.settle_types(&mut options)?;
        let extracts = self.numbering.as_ref().map_or(0, |it| it.parts.len());
        let is_everywhere = |&it: &usize| self.columns[it].extracts == extracts;
        let named = |name: &String| {
            columns
                .iter()
                .position(|it| loose_name(&it.name) == loose_name(name))
                .ok_or_else(|| {
                    let names = Vec::from_iter(columns.iter().take(40).map(|it| it.name.as_str()))
                        .join(", ");
                    Error::new(Code::UnknownColumn, format!("there is no {}", column(name)))
                        .hint(format!("The columns are {names}."))
                })
        };
        let candidates = (0..columns.len()).filter(is_everywhere);
        let candidates = candidates
            .filter_map(|it| Candidate::new(it, &columns[it].name, &columns[it].ty, subject));
        let key = match key {
            [] => key::choose(candidates.collect(), &self.samples).unwrap_or_default(),
            _ => key.iter().map(named).collect::<Result<_>>()?,
        };
        let mut untracked = Vec::new();
        if let [earlier, later] = &self.samples[..] {
            let pairs = later.pairs(earlier, &key);
            let changes = |&it: &usize| {
                pairs
                    .differing(it)
                    .is_some_and(|it| 100 * it >= NEARLY_ALL * pairs.count())
            };
            untracked.extend(
                (0..columns.len())
                    .filter(|it| pairs.count() >= LEAST_KEYS && is_everywhere(it) && changes(it)),
            );
        }
        let bad_keys = self
            .samples
            .iter()
            .filter_map(|it| it.bad_rows(&key, usize::MAX))
            .max();
        let dates = self
            .columns
            .iter()
            .zip(&columns)
            .filter(|it| it.1.ty.is_calendar());
        let bad_dates: u64 = dates.map(|it| it.0.tally.impossible_dates).sum();
        Ok(Proposal {
            rows: self.samples.last().map_or(0, Sample::rows),
            bad_rows: self.unreadable_rows + bad_keys.unwrap_or_default() + bad_dates as usize,
            columns,
            key,
            untracked,
            options,
        })
    }

    fn locate(&self, name: &str, (error, number): (Error, u64)) -> Error {
        let hint = format!(
            "{} To keep the column as it is written, pass `--type {name}=text`.",
            error.hint.as_deref().unwrap_or_default()
        );
        let error = error.about(column(name)).hint(hint);
        (self.numbering.iter()).fold(error, |error, it| it.blame(number, error))
    }

    /// Each column's verdict, unless its type is stated.
    fn verdicts(&self, decimal_mark: Option<Convention>) -> Result<Vec<Option<Verdict<'_>>>> {
        let verdicts = self.columns.iter().map(|it| {
            let verdict = it
                .stated
                .is_none()
                .then(|| it.tally.verdict(&it.name, decimal_mark));
            verdict
                .transpose()
                .map_err(|fault| self.locate(&it.name, fault))
        });
        verdicts.collect()
    }

    /// Also sets the options that the columns agree on, so that a later file needs no cell to settle them.
    fn settle_types(&self, options: &mut Options) -> Result<Vec<Column>> {
        let verdicts = self.verdicts(None)?;
        let agreed = |is_of_kind: fn(&SqlType) -> bool| {
            let of_kind = verdicts.iter().flatten().filter(|it| is_of_kind(&it.ty));
            let mut shown = of_kind.filter_map(|it| it.evidence?.shown.as_ref());
            shown.next().filter(|first| shown.all(|it| it.0 == first.0))
        };
        let has_ambiguous_number = verdicts
            .iter()
            .flatten()
            .any(|it| it.ty.is_number() && it.evidence.is_some_and(|it| it.ambiguous.is_some()));
        let mark = agreed(SqlType::is_number).map(|it| it.0 == Convention::DecimalComma);
        options.decimal_comma = options
            .decimal_comma
            .or(mark.filter(|&is_comma| is_comma || has_ambiguous_number));
        let format = agreed(SqlType::is_calendar)
            .and_then(|(order, example)| order.date_format(&example.cell));
        options.date_format = options.date_format.take().or(format);

        // With a word for NULL, an empty cell of text would be empty text.
        let columns = || {
            self.columns
                .iter()
                .zip(&verdicts)
                .filter_map(|(it, verdict)| Some((&it.tally, verdict.as_ref()?.ty.is_text())))
        };
        let mut words = columns().filter(|it| !it.1).flat_map(|it| &it.0.null_words);
        let word = words.next().filter(|first| {
            words.all(|it| it == *first)
                && !columns().any(|(tally, is_text)| is_text && tally.has_empty_cell)
        });
        options.null = options.null.take().or(word.cloned());

        // As in a load, one column does not settle another.
        let has_commas = |it: &Verdict<'_>| {
            it.evidence
                .is_some_and(|it| matches!(it.shown, Some((Convention::DecimalComma, _))))
        };
        let bare_point = match verdicts.iter().flatten().any(has_commas) {
            true => BarePoint::Ambiguous,
            false => self.bare_point,
        };
        let speller = Speller::new(options)?;
        let mut settled = Vec::new();
        for (surveyed, verdict) in self
            .columns
            .iter()
            .zip(self.verdicts(speller.given(&SqlType::BigInt))?)
        {
            let Surveyed {
                name,
                stated,
                tally,
                ..
            } = surveyed;
            let mut column = Column {
                name: name.clone(),
                ty: stated.clone().unwrap_or(SqlType::Text),
                is_stated: stated.is_some(),
                has_values: tally.has_values(),
                reason: None,
            };
            let word = tally
                .null_words
                .iter()
                .find(|it| Some(*it) != options.null.as_ref());
            match (verdict, word) {
                (None, _) => {}
                (Some(verdict), Some(word)) if !verdict.ty.is_text() => {
                    column.reason = Some(format!(
                        "{} but for \"{word}\", which may mean NULL",
                        verdict.ty
                    ))
                }
                (Some(verdict), _) => {
                    if let Some(evidence) = verdict
                        .evidence
                        .filter(|_| self.speller.given(&verdict.ty).is_none())
                    {
                        evidence
                            .verdict(&verdict.ty, bare_point)
                            .map_err(|fault| self.locate(name, fault))?;
                    }
                    (column.ty, column.reason) = (verdict.ty, verdict.reason);
                }
            }
            settled.push(column);
        }
        Ok(settled)
    }
}
