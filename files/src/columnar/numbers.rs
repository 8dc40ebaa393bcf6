//! Integers, floats and decimals as text.

use std::fmt::{Display, Write};

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_schema::DataType;
use scd2_core::{Result, SqlType};

use super::writer::{Writer, each};
use crate::errors::invalid_value;
use crate::spelling::without_zero_fraction;

pub fn number_writer<'a>(array: &'a dyn Array, ty: &'a SqlType) -> Option<Writer<'a>> {
    fn integers<T: ArrowPrimitiveType<Native: itoa::Integer>>(array: &dyn Array) -> Writer<'_> {
        each(array.as_primitive::<T>(), |value, out| {
            out.push_str(itoa::Buffer::new().format(value));
            Ok(())
        })
    }
    fn decimals<'a, T>(array: &'a dyn Array, ty: &'a SqlType) -> Writer<'a>
    where
        T: DecimalType<Native: Display>,
    {
        let array = array.as_primitive::<T>();
        let scale = array.scale();
        each(array, move |units, out| {
            write_decimal(units, scale, ty, out);
            Ok(())
        })
    }
    Some(match array.data_type() {
        DataType::Int8 => integers::<Int8Type>(array),
        DataType::Int16 => integers::<Int16Type>(array),
        DataType::Int32 => integers::<Int32Type>(array),
        DataType::Int64 => integers::<Int64Type>(array),
        DataType::UInt8 => integers::<UInt8Type>(array),
        DataType::UInt16 => integers::<UInt16Type>(array),
        DataType::UInt32 => integers::<UInt32Type>(array),
        DataType::UInt64 => integers::<UInt64Type>(array),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(array, ty),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array, ty),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array, ty),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array, ty),
        DataType::Float16 => {
            let values = array.as_primitive::<Float16Type>().values();
            Box::new(move |row, out| write_float(values[row].to_f32(), 11, ty, out))
        }
        DataType::Float32 => {
            let values = array.as_primitive::<Float32Type>().values();
            Box::new(move |row, out| write_float(values[row], f32::MANTISSA_DIGITS, ty, out))
        }
        DataType::Float64 => {
            let values = array.as_primitive::<Float64Type>().values();
            Box::new(move |row, out| write_float(values[row], f64::MANTISSA_DIGITS, ty, out))
        }
        _ => return None,
    })
}

/// Gives `false` for NULL. A float of this kind holds every integer of `exact_bits` bits.
///
/// pandas turns a column of integers into floats to put NaN in it, which is undone here.
fn write_float<F>(value: F, exact_bits: u32, ty: &SqlType, out: &mut String) -> Result<bool>
where
    F: zmij::Float + Into<f64> + Copy,
{
    let wide: f64 = value.into();
    if wide.is_nan() {
        let is_value = matches!(ty, SqlType::Real | SqlType::Double);
        out.push_str(if is_value { "NaN" } else { "" });
        return Ok(is_value);
    }
    if wide.is_infinite() {
        let quote = if ty.is_json() { "\"" } else { "" };
        out.extend([quote, if wide < 0.0 { "-" } else { "" }, "Infinity", quote]);
        return Ok(true);
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value);
    let is_whole_type = ty.is_integer() || matches!(ty, SqlType::Numeric(Some((_, 0))));
    // A double may have been an integer, if it is no larger than those can be.
    let may_be_integer = (ty.is_text() || matches!(ty, SqlType::Numeric(_)))
        && exact_bits > 50
        && wide.abs() <= u64::MAX as f64;
    if (is_whole_type || may_be_integer) && wide.abs() >= (1_u64 << exact_bits) as f64 {
        let message =
            format!("the float {text} is too large to be exact, so it is not a valid {ty}");
        return Err(invalid_value(message)
            .hint("Write the column as integers (in pandas, with the type \"Int64\")."));
    }
    out.push_str(text.strip_suffix(".0").unwrap_or(text));
    Ok(true)
}

/// Writes `units` times ten to the power of `-scale`.
fn write_decimal(units: impl Display, scale: i8, ty: &SqlType, out: &mut String) {
    let start = out.len();
    let _ = write!(out, "{units}");
    let first_digit = start + usize::from(out[start..].starts_with('-'));
    let places = usize::from(scale.unsigned_abs());
    if scale > 0 {
        while out.len() - first_digit <= places {
            out.insert(first_digit, '0');
        }
        out.insert(out.len() - places, '.');
        if ty.is_integer() {
            out.truncate(start + without_zero_fraction(&out[start..]).len());
        }
    } else if &out[start..] != "0" {
        out.extend(std::iter::repeat_n('0', places));
    }
}
