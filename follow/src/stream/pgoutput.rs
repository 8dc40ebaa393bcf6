//! The messages of logical replication, in version 1 of `pgoutput`'s protocol. Values are text.

use scd2_core::data::time::Time;
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Oid;

/// A place in the source's log.
pub type Lsn = u64;

pub fn spell_lsn(lsn: Lsn) -> String {
    format!("{:X}/{:X}", lsn >> 32, lsn as u32)
}

/// A table as it stood for the changes that follow.
#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub oid: Oid,
    /// Its replica identity is the whole row.
    pub is_full: bool,
    pub columns: Vec<SentColumn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SentColumn {
    pub name: String,
    pub type_oid: Oid,
    pub typmod: i32,
    pub is_identity: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    Null,
    /// A large value that the change left as it was.
    Omitted,
    Text(&'a [u8]),
}

/// A row's values, still as they were sent. Empty if there is no such row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuple<'a>(pub &'a [u8]);

#[derive(Debug, PartialEq)]
pub enum Message<'a> {
    /// Every commit before this place has been sent.
    Keepalive {
        sent: Lsn,
        wants_reply: bool,
    },
    Begin {
        commit: Lsn,
        committed_at: Time,
        xid: u32,
    },
    Commit {
        end: Lsn,
    },
    Relation(Relation),
    /// An insert has no old row, and a delete no new one. An update has the old one only if the identity needs it.
    Change {
        table: Oid,
        old: Tuple<'a>,
        new: Tuple<'a>,
    },
    Truncate(Vec<Oid>),
    /// An origin's or a type's name.
    Other,
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn u32(&mut self) -> Option<u32> {
        self.take().map(u32::from_be_bytes)
    }

    fn u64(&mut self) -> Option<u64> {
        self.take().map(u64::from_be_bytes)
    }

    fn name(&mut self) -> Option<String> {
        let name = self
            .0
            .split_off(..=self.0.iter().position(|&it| it == 0)?)?;
        Some(String::from_utf8_lossy(&name[..name.len() - 1]).into_owned())
    }

    #[inline]
    fn datum(&mut self) -> Option<Datum<'a>> {
        Some(match self.byte()? {
            b'n' => Datum::Null,
            b'u' => Datum::Omitted,
            b't' => {
                let length = self.u32()? as usize;
                Datum::Text(self.0.split_off(..length)?)
            }
            _ => return None,
        })
    }

    fn tuple(&mut self) -> Option<Tuple<'a>> {
        let (width, start) = (u16::from_be_bytes(self.take()?), self.0);
        (0..width).try_for_each(|_| self.datum().map(drop))?;
        Some(Tuple(&start[..start.len() - self.0.len()]))
    }

    fn relation(&mut self) -> Option<Relation> {
        let (oid, _schema, _name, identity) =
            (self.u32()?, self.name()?, self.name()?, self.byte()?);
        let width = u16::from_be_bytes(self.take()?);
        let column = |_| {
            Some(SentColumn {
                is_identity: self.byte()? & 1 == 1,
                name: self.name()?,
                type_oid: self.u32()?,
                typmod: self.u32()? as i32,
            })
        };
        Some(Relation {
            oid,
            is_full: identity == b'f',
            columns: (0..width).map(column).collect::<Option<_>>()?,
        })
    }

    fn change(&mut self) -> Option<Message<'a>> {
        let (table, mut old, mut new) = (self.u32()?, Tuple::default(), Tuple::default());
        while let Some(side) = self.byte() {
            *(if side == b'N' { &mut new } else { &mut old }) = self.tuple()?;
        }
        Some(Message::Change { table, old, new })
    }

    fn message(&mut self) -> Option<Message<'a>> {
        if self.byte()? == b'k' {
            let (sent, _clock, wants_reply) = (self.u64()?, self.u64()?, self.byte()? == 1);
            return Some(Message::Keepalive { sent, wants_reply });
        }
        let _places_and_clock = self.take::<24>()?;
        Some(match self.byte()? {
            b'B' => Message::Begin {
                commit: self.u64()?,
                committed_at: self.u64()? as Time,
                xid: self.u32()?,
            },
            b'C' => {
                let (_flags, _commit, end) = (self.byte()?, self.u64()?, self.u64()?);
                Message::Commit { end }
            }
            b'R' => Message::Relation(self.relation()?),
            b'I' | b'U' | b'D' => self.change()?,
            b'T' => {
                let (count, _options) = (self.u32()?, self.byte()?);
                Message::Truncate((0..count).map(|_| self.u32()).collect::<Option<_>>()?)
            }
            b'O' | b'Y' => Message::Other,
            _ => return None,
        })
    }
}

impl<'a> Message<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Bytes(bytes).message().ok_or_else(unreadable)
    }
}

pub fn unreadable() -> Error {
    Error::new(
        Code::CannotFollow,
        "the source sent a message that is not of pgoutput's protocol",
    )
}

impl<'a> Tuple<'a> {
    pub fn is_absent(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn values(self) -> impl Iterator<Item = Datum<'a>> {
        let mut rest = Bytes(self.0);
        std::iter::from_fn(move || rest.datum())
    }

    /// An old row has the large values of its identity, and NULL for the rest.
    #[inline]
    pub fn values_after(self, old: Self) -> impl Iterator<Item = Datum<'a>> {
        let mut old = old.values();
        self.values().map(move |value| match (value, old.next()) {
            (Datum::Omitted, Some(text @ Datum::Text(_))) => text,
            _ => value,
        })
    }

    /// Spells a row as the server would have.
    pub fn write(cells: &[Option<&[u8]>], out: &mut Vec<u8>) {
        for cell in cells {
            out.push(if cell.is_some() { b't' } else { b'n' });
            if let Some(text) = cell {
                out.extend((text.len() as u32).to_be_bytes());
                out.extend_from_slice(text);
            }
        }
    }
}

/// Tells the server how far the stream has been received, and how far it may forget.
pub fn status(received: Lsn, stored: Lsn) -> Vec<u8> {
    const NO_CLOCK: u64 = 0;
    // The reply says how far the server has read, which is how a quiet table's slot moves on.
    const WANTS_REPLY: u8 = 1;
    let numbers = [received, stored, stored, NO_CLOCK]
        .into_iter()
        .flat_map(u64::to_be_bytes);
    [b'r']
        .into_iter()
        .chain(numbers)
        .chain([WANTS_REPLY])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_is_cut_short_is_refused() {
        let mut update = [&b"w"[..], &[0; 24], b"U\0\0\0\x07K\0\x02"].concat();
        Tuple::write(&[Some(b"1"), None], &mut update);
        update.extend(b"N\0\x02uu");
        let Ok(Message::Change { table: 7, old, new }) = Message::parse(&update) else {
            panic!("it is a change");
        };
        let values = Vec::from_iter(new.values_after(old));
        assert_eq!(values, [Datum::Text(b"1"), Datum::Omitted]);
        for length in (0..30).chain(31..40).chain(41..update.len()) {
            assert!(Message::parse(&update[..length]).is_err(), "{length}");
        }
    }
}
