//! Values held in memory, read and printed as Postgres would.

mod compound;
mod decimal;
mod exact;
mod loss;
mod parse;

use std::cmp::Ordering;
use std::rc::Rc;

use bigdecimal::BigDecimal;

use crate::data::canonical::{self, Tag};
use crate::data::hash;
use crate::data::row::Cell;
use crate::data::time::{Axis, Time, Zone};
use crate::{Result, SqlType};

/// A value of some SQL type. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value(Bytes);

/// The canonical bytes, then the value's text where those forget its spelling (`1.50`).
#[derive(Clone, Debug, PartialEq, Eq)]
enum Bytes {
    /// Most values are this short, and so cost no allocation.
    Inline {
        bytes: [u8; INLINE],
        canonical_len: u8,
        len: u8,
    },
    Shared {
        bytes: Rc<[u8]>,
        canonical_len: u32,
    },
}

const INLINE: usize = 21;

thread_local! {
    /// Where values are put together.
    static SCRATCH: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) };
}

impl Cell for Value {
    const NULL: Self = Self::NULL;

    #[inline]
    fn canonical(&self) -> &[u8] {
        match &self.0 {
            Bytes::Inline {
                bytes,
                canonical_len,
                ..
            } => &bytes[..usize::from(*canonical_len)],
            Bytes::Shared {
                bytes,
                canonical_len,
            } => &bytes[..*canonical_len as usize],
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NULL
    }
}

impl Value {
    pub const NULL: Self = Self(Bytes::Inline {
        bytes: [Tag::Null as u8; INLINE],
        canonical_len: 1,
        len: 1,
    });

    fn build(spelling: &str, put: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut scratch = SCRATCH.take();
        scratch.clear();
        put(&mut scratch);
        let value = Self::spelled(&mut scratch, spelling);
        SCRATCH.set(scratch);
        value
    }

    /// Spares the commonest values a copy of unknown length, which in WebAssembly is a call out of the module.
    #[inline]
    fn short<const HEAD: usize>(head: [u8; HEAD], rest: &[u8]) -> Option<Self> {
        fn copy_ends<const SIZE: usize>(from: &[u8], to: &mut [u8]) {
            let last = from.len() - SIZE;
            to[..SIZE].copy_from_slice(&from[..SIZE]);
            to[last..][..SIZE].copy_from_slice(&from[last..][..SIZE]);
        }
        let (mut bytes, len) = ([0; INLINE], HEAD + rest.len());
        bytes[..HEAD].copy_from_slice(&head);
        let tail = bytes.get_mut(HEAD..len)?;
        match rest.len() {
            0 => {}
            1 => tail[0] = rest[0],
            2..4 => copy_ends::<2>(rest, tail),
            4..8 => copy_ends::<4>(rest, tail),
            8..=16 => copy_ends::<8>(rest, tail),
            _ => return None,
        }
        Some(Self(Bytes::Inline {
            bytes,
            canonical_len: len as u8,
            len: len as u8,
        }))
    }

    fn spelled(canonical: &mut Vec<u8>, spelling: &str) -> Self {
        let canonical_len = canonical.len();
        canonical.extend_from_slice(spelling.as_bytes());
        let mut bytes = [0; INLINE];
        Self(match bytes.get_mut(..canonical.len()) {
            Some(start) => {
                start.copy_from_slice(canonical);
                Bytes::Inline {
                    bytes,
                    canonical_len: canonical_len as u8,
                    len: canonical.len() as u8,
                }
            }
            None => Bytes::Shared {
                bytes: canonical.as_slice().into(),
                canonical_len: canonical_len as u32,
            },
        })
    }

    /// For comparing alone: it has no spelling.
    pub(crate) fn of_canonical(bytes: &[u8]) -> Self {
        Self::build("", |out| out.extend_from_slice(bytes))
    }

    /// An integer, date, timestamp or timestamptz.
    #[inline]
    pub fn ticks(tag: Tag, ticks: Time) -> Self {
        Self::short(canonical::of_i64(tag, ticks), &[]).unwrap_or_default()
    }

    pub fn uuid(bytes: [u8; 16]) -> Self {
        Self::build("", |out| canonical::put_uuid(out, &bytes))
    }

    fn spelling(&self) -> Option<&str> {
        let bytes = match &self.0 {
            Bytes::Inline { bytes, len, .. } => &bytes[..usize::from(*len)],
            Bytes::Shared { bytes, .. } => bytes,
        };
        std::str::from_utf8(&bytes[self.canonical().len()..])
            .ok()
            .filter(|text| !text.is_empty())
    }

    /// Keys are mostly integers, and are compared often.
    #[inline]
    fn integer(&self) -> Option<i64> {
        match self.0 {
            Bytes::Inline {
                bytes: [tag, a, b, c, d, e, f, g, h, ..],
                ..
            } if tag == Tag::Integer as u8 => Some(i64::from_le_bytes([a, b, c, d, e, f, g, h])),
            _ => None,
        }
    }

    /// The type and ticks of an integer or a time.
    pub fn time(&self) -> Option<(Axis, Time)> {
        [Tag::Integer, Tag::Date, Tag::Timestamp, Tag::Timestamptz]
            .into_iter()
            .find_map(|tag| {
                Some((
                    Axis { tag, step: 1 },
                    canonical::as_i64(self.canonical(), tag)?,
                ))
            })
    }

    /// The value cast to text, as in Postgres. `None` for NULL.
    pub fn text(&self, zone: &Zone) -> Option<String> {
        let bytes = self.canonical();
        if let Some(text) = self.spelling().or_else(|| canonical::as_text(bytes)) {
            Some(text.to_owned())
        } else if let Some((axis, time)) = self.time() {
            Some(axis.sql_text(time, zone))
        } else if let Some(uuid) = canonical::payload(bytes, Tag::Uuid) {
            uuid.try_into().ok().map(hash::to_uuid)
        } else if let Some(bytes) = canonical::payload(bytes, Tag::Bytes) {
            Some(format!("\\x{}", hex::encode(bytes)))
        } else {
            canonical::as_bool(bytes).map(|value| value.to_string())
        }
    }

    /// The value as a column of type `to` would store it. Fails if it does not fit.
    pub fn cast(&self, to: &SqlType, zone: &Zone) -> Result<Self> {
        match self.text(zone) {
            None => Ok(Self::NULL),
            // Postgres rounds a fraction on assignment, though it refuses one written as text.
            Some(text) if to.is_integer() && canonical::as_text(self.canonical()).is_none() => {
                let whole = Self::parse(&text, &SqlType::Numeric(Some((1000, 0))), zone)?;
                Self::parse(&whole.text(zone).unwrap_or(text), to, zone)
            }
            Some(text) => Self::parse(&text, to, zone),
        }
    }

    /// Like [`Value::cast`], for a value of type `from`. A real that becomes a double shows its error.
    pub fn convert(&self, from: &SqlType, to: &SqlType, zone: &Zone) -> Result<Self> {
        let real = self
            .text(zone)
            .filter(|_| (from, to) == (&SqlType::Real, &SqlType::Double));
        match real.and_then(|text| text.parse::<f32>().ok()) {
            Some(real) => Ok(f64::from(real).into()),
            None => self.cast(to, zone),
        }
    }

    /// Orders two values of type `ty`: text bytewise, and NULL last.
    pub fn compare(&self, other: &Self, ty: &SqlType) -> Ordering {
        if let (Some(a), Some(b)) = (self.integer(), other.integer()) {
            return a.cmp(&b);
        }
        let (a, b) = (self.canonical(), other.canonical());
        if let (SqlType::Text, Some(a), Some(b)) = (
            ty,
            canonical::payload(a, Tag::Text),
            canonical::payload(b, Tag::Text),
        ) {
            return a.cmp(b);
        }
        if self.is_null() || other.is_null() {
            return self.is_null().cmp(&other.is_null());
        }
        if let (Some((_, a)), Some((_, b))) = (self.time(), other.time()) {
            return a.cmp(&b);
        }
        match ty {
            _ if a == b => Ordering::Equal,
            _ if ty.is_number() => self.magnitude().cmp(&other.magnitude()),
            _ if ty.is_citext() => {
                let lower = |value| canonical::as_text(value).map(str::to_lowercase);
                lower(a).cmp(&lower(b))
            }
            SqlType::Array(element) => {
                let (a, b) = (self.elements(element), other.elements(element));
                let mut orders = a
                    .iter()
                    .zip(&b)
                    .map(|(a, b)| a.compare(b, ty.element_of(a)));
                orders
                    .find(|order| order.is_ne())
                    .unwrap_or(a.len().cmp(&b.len()))
            }
            _ => {
                let content = |value| {
                    [Tag::Text, Tag::Bytes]
                        .into_iter()
                        .find_map(|tag| canonical::payload(value, tag))
                };
                (content(a), a).cmp(&(content(b), b))
            }
        }
    }

    /// A number's place in Postgres's order: -infinity, finite, infinity, NaN.
    fn magnitude(&self) -> (i8, Option<BigDecimal>) {
        match self.text(&Zone::UTC).as_deref() {
            Some("-Infinity") => (-1, None),
            Some("Infinity") => (1, None),
            Some("NaN") | None => (2, None),
            Some(finite) => (0, decimal::parse(finite)),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::short(canonical::of_bool(value), &[]).unwrap_or_default()
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::ticks(Tag::Integer, value)
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Self {
        let text = text.as_bytes();
        Self::short(canonical::sized_header(Tag::Text, text), text)
            .unwrap_or_else(|| Self::build("", |out| canonical::put_sized(out, Tag::Text, text)))
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Self::build("", |out| canonical::put_sized(out, Tag::Bytes, bytes))
    }
}
