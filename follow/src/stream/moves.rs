//! Large values that go with a row from one key to another.
//!
//! The engine fills in what a row leaves out from its own key's history. After a change of key that is another's, so
//! such values are set aside here beforehand.

use std::collections::{BTreeSet, HashMap};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use scd2_core::Result;
use tempfile::SpooledTempFile;

use super::pgoutput::Datum;
use super::spool::{Record, Records, spill_error, temporary_file};

/// The texts of a key's columns.
pub type Key = Vec<String>;

pub fn key_of(key: &[usize], values: &[Datum<'_>]) -> Key {
    let text = |&field: &usize| match values.get(field) {
        Some(Datum::Text(text)) => String::from_utf8_lossy(text).into_owned(),
        _ => String::new(),
    };
    key.iter().map(text).collect()
}

/// Whether a change has an old row and a new one, with different keys.
pub fn is_move(key: &[usize], old: &[Datum<'_>], new: &[Datum<'_>]) -> bool {
    !old.is_empty() && !new.is_empty() && key.iter().any(|&it| old.get(it) != new.get(it))
}

pub struct Moves {
    /// The fields that some move leaves out.
    pub fields: Vec<usize>,
    /// For each key that such a row leaves, where its latest value of each of those fields is on the shelf.
    latest: HashMap<Key, Vec<Option<Range<u64>>>>,
    shelf: SpooledTempFile,
}

impl Moves {
    /// Looks through the records, and leaves them at their start. `key` has the positions of the key's fields.
    pub fn find(records: &mut Records, key: &[usize]) -> Result<Self> {
        let (mut fields, mut latest) = (BTreeSet::new(), HashMap::new());
        while let Some(Record { old, new }) = records.next()? {
            let new = Vec::from_iter(new.tuple.values_after(old.tuple));
            let old = Vec::from_iter(old.tuple.values());
            if is_move(key, &old, &new) && new.contains(&Datum::Omitted) {
                fields.extend((0..new.len()).filter(|&it| new[it] == Datum::Omitted));
                latest.insert(key_of(key, &old), Vec::new());
            }
        }
        records.rewind()?;
        Ok(Self {
            fields: Vec::from_iter(fields),
            latest,
            shelf: temporary_file(),
        })
    }

    /// The keys whose stored values may be needed.
    pub fn old_keys(&self) -> Vec<Key> {
        self.latest.keys().cloned().collect()
    }

    /// Takes note of a key's values, one for each of [`Moves::fields`], if it is one of the old keys.
    pub fn note<'v>(&mut self, key: &Key, values: impl Iterator<Item = Datum<'v>>) -> Result<()> {
        let Some(latest) = self.latest.get_mut(key) else {
            return Ok(());
        };
        latest.resize(self.fields.len(), None);
        for (place, value) in latest.iter_mut().zip(values) {
            match value {
                Datum::Omitted => {}
                Datum::Null => *place = None,
                Datum::Text(text) => {
                    let start = self.shelf.seek(SeekFrom::End(0)).map_err(spill_error)?;
                    self.shelf.write_all(text).map_err(spill_error)?;
                    *place = Some(start..start + text.len() as u64);
                }
            }
        }
        Ok(())
    }

    /// An old key's latest value of each of [`Moves::fields`], where that is known.
    pub fn values_of(&mut self, key: &Key) -> Result<Vec<Option<Vec<u8>>>> {
        let shelf = &mut self.shelf;
        let mut read = |range: &Range<u64>| {
            let mut text = vec![0; (range.end - range.start) as usize];
            shelf.seek(SeekFrom::Start(range.start))?;
            shelf.read_exact(&mut text).map(|()| text)
        };
        let places = self.latest.get(key).into_iter().flatten();
        let values = places.map(|it| it.as_ref().map(&mut read).transpose());
        values.collect::<std::io::Result<_>>().map_err(spill_error)
    }

    /// Takes note of a stored version's values.
    pub fn note_stored(&mut self, key: &Key, texts: &[Option<String>]) -> Result<()> {
        let values = texts.iter().map(|it| {
            it.as_ref()
                .map_or(Datum::Null, |it| Datum::Text(it.as_bytes()))
        });
        self.note(key, values)
    }
}
