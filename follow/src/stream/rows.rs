//! A spool, as a source that a load can read.

use scd2_core::data::page::{Heading, Layout, Page, Reader, Unit, Wanted};
use scd2_core::data::stream::Stream;
use scd2_core::{Code, Error, Result};

use super::moves::{Moves, is_move, key_of};
use super::pgoutput::Datum;
use super::spool::{Record, Records, Spool};

pub struct Rows {
    layout: Layout,
    records: Records,
    /// The positions of the key's fields.
    key: Vec<usize>,
    moves: Option<Moves>,
}

impl Rows {
    pub fn new<'n>(
        table: &str,
        names: impl Iterator<Item = &'n str>,
        key: Vec<usize>,
        spool: Spool,
    ) -> Result<Self> {
        let heading = |name: &str| Heading {
            name: name.to_owned(),
            ty: None,
        };
        Ok(Self {
            layout: Layout {
                // It is a relation, and no transaction can add to what has been read of it.
                writers: Some(Default::default()),
                ..Layout::new(table, names.map(heading).collect(), Unit::Row)
            },
            records: spool.into_records()?,
            key,
            moves: None,
        })
    }

    /// The caller is to give them the values that are stored.
    pub fn find_moves(&mut self) -> Result<&mut Moves> {
        Ok(self
            .moves
            .insert(Moves::find(&mut self.records, &self.key)?))
    }
}

fn push<'v>(
    page: &mut Page,
    number: u64,
    values: impl Iterator<Item = Option<&'v Datum<'v>>>,
) -> Result<()> {
    page.start_row(number);
    for value in values {
        let Some(Datum::Text(text)) = value else {
            page.push(None);
            continue;
        };
        let not_text = |_| {
            Error::new(
                Code::InvalidValue,
                "the source sent a value that is not UTF-8",
            )
        };
        page.push(Some(str::from_utf8(text).map_err(not_text)?));
    }
    Ok(())
}

impl Reader for Rows {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        let key = &self.key;
        while !page.is_full()
            && let Some(Record { old, new }) = self.records.next()?
        {
            let (carried, mut number);
            let before = Vec::from_iter(old.tuple.values());
            let mut after = Vec::with_capacity(self.layout.headings.len());
            after.extend(new.tuple.values_after(old.tuple));
            let has_moved = is_move(key, &before, &after);
            if after.is_empty() || has_moved {
                let values = wanted
                    .iter()
                    .map(|(it, _)| before.get(*it).filter(|_| key.contains(it)));
                push(page, old.number, values)?;
            }
            if after.is_empty() {
                continue;
            }
            number = new.number;
            if let Some(moves) = &mut self.moves {
                if has_moved && after.contains(&Datum::Omitted) {
                    carried = moves.values_of(&key_of(key, &before))?;
                    for (&field, text) in moves.fields.iter().zip(&carried) {
                        if let (Datum::Omitted, Some(text)) = (after[field], text) {
                            after[field] = Datum::Text(text);
                        }
                    }
                    if wanted.iter().all(|it| after[it.0] != Datum::Omitted) {
                        number = Stream::completed(number);
                    }
                }
                // What could not be carried over must not be taken from an earlier row of this key.
                let value = |&it: &usize| match after[it] {
                    Datum::Omitted if has_moved => Datum::Null,
                    value => value,
                };
                let values = Vec::from_iter(moves.fields.iter().map(value));
                moves.note(&key_of(key, &after), values.into_iter())?;
            }
            push(page, number, wanted.iter().map(|it| after.get(it.0)))?;
        }
        Ok(())
    }
}
