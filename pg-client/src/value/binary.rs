//! Values in binary form: into canonical bytes, sort keys and text, and back from text.

use std::borrow::Cow;

use scd2_core::data::canonical::{self as put, Tag};
use scd2_core::data::hash::to_uuid;
use scd2_core::data::literal;
use scd2_core::data::row::Cell;
use scd2_core::data::time::{Axis, INFINITY, MINUS_INFINITY, Zone, is_finite};
use scd2_core::{Result, SqlType, Value};

use super::calendar;
use super::format::BinaryType;
use super::number::{Numeric, float_text, money_text, parse_money};

/// jsonb's binary form is this, and then its text.
const JSONB_VERSION: u8 = 1;

/// The server sends nothing else.
pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

#[inline]
fn fixed<const N: usize>(wire: &[u8]) -> [u8; N] {
    wire.try_into().unwrap_or([0; N])
}

fn unpadded(wire: &[u8]) -> &[u8] {
    &wire[..wire
        .iter()
        .rposition(|&byte| byte != b' ')
        .map_or(0, |last| last + 1)]
}

impl BinaryType {
    #[inline]
    fn axis(self) -> Axis {
        let tag = match self {
            Self::Date => Tag::Date,
            Self::Timestamp => Tag::Timestamp,
            Self::Timestamptz => Tag::Timestamptz,
            _ => Tag::Integer,
        };
        Axis { tag, step: 1 }
    }

    /// The value of an integer, money or a time.
    #[inline]
    fn ticks(self, wire: &[u8]) -> i64 {
        match self {
            Self::Int2 => i16::from_be_bytes(fixed(wire)).into(),
            Self::Int4 => i32::from_be_bytes(fixed(wire)).into(),
            Self::Date => match i32::from_be_bytes(fixed(wire)) {
                i32::MIN => MINUS_INFINITY,
                i32::MAX => INFINITY,
                days => days.into(),
            },
            _ => i64::from_be_bytes(fixed(wire)),
        }
    }

    /// `None`, having written nothing, if the type does not count ticks or cannot hold so many.
    #[inline]
    pub fn put_ticks(self, ticks: i64, out: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Int2 => out.extend_from_slice(&i16::try_from(ticks).ok()?.to_be_bytes()),
            Self::Date if !is_finite(ticks) => {
                out.extend_from_slice(&if ticks < 0 { i32::MIN } else { i32::MAX }.to_be_bytes())
            }
            Self::Int4 | Self::Date => {
                out.extend_from_slice(&i32::try_from(ticks).ok()?.to_be_bytes())
            }
            Self::Int8 | Self::Timestamp | Self::Timestamptz => {
                out.extend_from_slice(&ticks.to_be_bytes())
            }
            _ => return None,
        }
        Some(())
    }

    /// Appends a value's canonical bytes.
    #[inline]
    pub fn encode(self, wire: &[u8], out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Text | Self::Label => put::put_sized(out, Tag::Text, wire),
            Self::Padded => put::put_sized(out, Tag::Text, unpadded(wire)),
            Self::Bytea => put::put_sized(out, Tag::Bytes, wire),
            Self::Bool => put::put_bool(out, wire == [1]),
            Self::Float4 => put::put_float(out, f32::from_be_bytes(fixed(wire))),
            Self::Float8 => put::put_float(out, f64::from_be_bytes(fixed(wire))),
            Self::Numeric => Numeric::read(wire).encode(out),
            Self::Uuid => put::put_uuid(out, &fixed(wire)),
            Self::Json => put::put_json(out, wire)?,
            Self::Jsonb => put::put_json(out, wire.get(1..).unwrap_or_default())?,
            _ => put::put_i64(out, self.axis().tag, self.ticks(wire)),
        }
        Ok(())
    }

    /// Whether [`BinaryType::put_sort_key`] gives the type's own order, with text compared bytewise.
    pub fn has_sort_key(self) -> bool {
        !matches!(self, Self::Label | Self::Json | Self::Jsonb)
    }

    /// Appends bytes that sort as the values do, and of which none is the start of another's.
    #[inline]
    pub fn put_sort_key(self, wire: &[u8], out: &mut Vec<u8>) {
        const SIGN: u64 = 1 << 63;
        let float = |value: f64| {
            // Minus zero is zero, and every NaN is the greatest.
            let bits = if value.is_nan() {
                f64::NAN.abs()
            } else {
                value + 0.0
            }
            .to_bits();
            if bits & SIGN == 0 { bits | SIGN } else { !bits }.to_be_bytes()
        };
        match self {
            Self::Bool | Self::Uuid => out.extend_from_slice(wire),
            Self::Float4 => out.extend(float(f32::from_be_bytes(fixed(wire)).into())),
            Self::Float8 => out.extend(float(f64::from_be_bytes(fixed(wire)))),
            Self::Numeric => Numeric::read(wire).put_sort_key(out),
            Self::Text | Self::Padded | Self::Bytea | Self::Label | Self::Json | Self::Jsonb => {
                let bytes = if self == Self::Padded {
                    unpadded(wire)
                } else {
                    wire
                };
                for piece in bytes.split_inclusive(|&byte| byte == 0) {
                    out.extend_from_slice(piece);
                    out.extend(piece.ends_with(&[0]).then_some(1));
                }
                out.extend([0, 0]);
            }
            _ => out.extend((self.ticks(wire) as u64 ^ SIGN).to_be_bytes()),
        }
    }

    /// What the type's output function prints, under ISO formats and `lc_monetary = C`.
    pub fn text(self, wire: &[u8], zone: &Zone) -> String {
        match self {
            Self::Bool => if wire == [1] { "t" } else { "f" }.to_owned(),
            Self::Int2 | Self::Int4 | Self::Int8 => self.ticks(wire).to_string(),
            Self::Money => money_text(self.ticks(wire)),
            Self::Float4 => float_text(f32::from_be_bytes(fixed(wire)), 6),
            Self::Float8 => float_text(f64::from_be_bytes(fixed(wire)), 15),
            Self::Numeric => Numeric::read(wire).text(),
            Self::Text | Self::Padded | Self::Label | Self::Json => utf8(wire).into_owned(),
            Self::Jsonb => utf8(wire.get(1..).unwrap_or_default()).into_owned(),
            Self::Bytea => format!("\\x{}", hex::encode(wire)),
            Self::Date | Self::Timestamp | Self::Timestamptz => {
                calendar::text(self.axis(), self.ticks(wire), zone)
            }
            Self::Uuid => to_uuid(fixed(wire)),
        }
    }

    /// Appends the value that this text spells, as `ty` would store it. An enum's label is taken on trust.
    #[inline]
    pub fn parse(self, text: &str, ty: &SqlType, zone: &Zone, out: &mut Vec<u8>) -> Result<()> {
        // The usual spellings are read straight into their binary form.
        let is_done = match (self, ty) {
            (Self::Int2 | Self::Int4 | Self::Int8, _) => {
                text.parse().ok().and_then(|it| self.put_ticks(it, out))
            }
            (Self::Numeric, &SqlType::Numeric(size)) => {
                Numeric::parse(text, size).map(|it| it.write(out))
            }
            (Self::Text, &SqlType::Varchar(Some(size))) if text.len() > size as usize => None,
            (Self::Text | Self::Label, _) => {
                out.extend_from_slice(text.as_bytes());
                Some(())
            }
            (Self::Bool, _) => literal::boolean(text).map(|it| out.push(it.into())),
            (Self::Date | Self::Timestamp | Self::Timestamptz, _) => {
                let time = calendar::parse(Axis::of(ty).unwrap_or(self.axis()), text, zone)?;
                return self
                    .put_ticks(time, out)
                    .ok_or_else(|| ty.invalid_text(text));
            }
            (Self::Money, _) => {
                return parse_money(text)
                    .map(|it| out.extend(it.to_be_bytes()))
                    .ok_or_else(|| ty.invalid_text(text));
            }
            _ => None,
        };
        if is_done.is_some() {
            return Ok(());
        }
        self.put_value(&Value::parse(text, ty, zone)?, ty, out)
            .ok_or_else(|| ty.invalid_text(text))
    }

    fn put_value(self, value: &Value, ty: &SqlType, out: &mut Vec<u8>) -> Option<()> {
        let (bytes, text) = (value.canonical(), value.text(&Zone::UTC)?);
        match (self, ty) {
            (Self::Bool, _) => out.push(put::as_bool(bytes)?.into()),
            (Self::Float4, _) => out.extend(text.parse::<f32>().ok()?.to_be_bytes()),
            (Self::Float8, _) => out.extend(text.parse::<f64>().ok()?.to_be_bytes()),
            (Self::Numeric, SqlType::Numeric(Some(_))) if text.ends_with("Infinity") => {
                return None;
            }
            (Self::Numeric, _) => Numeric::parse(&text, None)?.write(out),
            (Self::Bytea, _) => out.extend(put::payload(bytes, Tag::Bytes)?),
            (Self::Uuid, _) => out.extend(put::payload(bytes, Tag::Uuid)?),
            (Self::Padded, &SqlType::Char(Some(size))) => {
                let padding = (size as usize).saturating_sub(text.chars().count());
                out.extend(text.bytes().chain(std::iter::repeat_n(b' ', padding)));
            }
            (Self::Jsonb, _) => out.extend([JSONB_VERSION].into_iter().chain(text.bytes())),
            (Self::Text | Self::Padded | Self::Json, _) => out.extend(text.bytes()),
            _ => self.put_ticks(put::as_i64(bytes, Tag::Integer)?, out)?,
        }
        Some(())
    }

    /// Whether [`BinaryType::assign`] makes the cast. These can fail or depend on the zone, so the server's would
    /// name no column, or need a setting that the source must not see.
    pub fn assigns_to(self, to: Self) -> bool {
        let is_exact = |it: Self| it.is_integer() || it == Self::Numeric;
        (self.is_calendar() && to.is_calendar())
            || (is_exact(self) && is_exact(to))
            || (to.is_text() && self != Self::Money)
    }

    /// Appends the value as an assignment to a column of another type would store it.
    pub fn assign(
        self,
        wire: &[u8],
        to: Self,
        ty: &SqlType,
        zone: &Zone,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        if self.is_integer() && to.is_integer() && to.put_ticks(self.ticks(wire), out).is_some() {
            return Ok(());
        }
        if self.is_calendar() && to.is_calendar() {
            return Axis::of(ty)
                .and_then(|axis| axis.cast(self.axis().tag, self.ticks(wire), zone))
                .and_then(|time| to.put_ticks(time, out))
                .ok_or_else(|| ty.invalid_text(&self.text(wire, zone)));
        }
        let text = match self {
            Self::Numeric if to.is_integer() => {
                let whole = Value::parse(
                    &self.text(wire, zone),
                    &SqlType::Numeric(Some((1000, 0))),
                    zone,
                )?;
                whole.text(zone).unwrap_or_default().into()
            }
            Self::Bool => (wire == [1]).to_string().into(),
            Self::Text => utf8(wire),
            Self::Padded => utf8(unpadded(wire)),
            _ => self.text(wire, zone).into(),
        };
        to.parse(&text, ty, zone, out)
    }

    /// A type of this form that limits no value.
    pub(super) fn widest(self) -> SqlType {
        match self {
            Self::Bool => SqlType::Boolean,
            Self::Int2 | Self::Int4 | Self::Int8 => SqlType::BigInt,
            Self::Float4 => SqlType::Real,
            Self::Float8 => SqlType::Double,
            Self::Numeric => SqlType::Numeric(None),
            Self::Padded => SqlType::Char(None),
            Self::Bytea => SqlType::Bytea,
            Self::Uuid => SqlType::Uuid,
            Self::Json | Self::Jsonb => SqlType::Json,
            _ => SqlType::Text,
        }
    }
}
