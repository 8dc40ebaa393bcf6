//! An Arrow array's values as the text of a wanted type.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayAccessor, MapArray, StructArray};
use arrow_array::{downcast_dictionary_array, downcast_run_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};
use scd2_core::{Code, Error, Result, SqlType};

use super::numbers::{write_decimal, write_float};
use super::times::{Clock, write_date};
use super::types::list_item;
use crate::errors::{invalid_value, refuse_nul};
use crate::limits::{MAX_BYTES, too_long};
use crate::spelling::{Speller, holds_json, push_array_item};

/// Appends a row's value and gives `true`, or gives `false` for NULL. Types are looked at once, to build it.
pub type Writer<'a> = Box<dyn FnMut(usize, &mut String) -> Result<bool> + 'a>;

/// Where a row's items lie among those of all rows.
type Spans<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

/// What a value is written as.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Sql(&'a SqlType),
    /// Part of a JSON document, where a string is a string even if it looks like JSON.
    Nested,
}

impl<'a> Form<'a> {
    fn ty(self) -> &'a SqlType {
        match self {
            Self::Sql(ty) => ty,
            Self::Nested => &SqlType::Jsonb,
        }
    }
}

pub struct Cells {
    pub speller: Speller,
    pub truncate_nanoseconds: bool,
}

impl Cells {
    pub fn writer<'a>(
        &self,
        field: &Field,
        array: &'a dyn Array,
        form: Form<'a>,
    ) -> Result<Writer<'a>> {
        let mut write = self.value_writer(field, array, form)?;
        Ok(match array.nulls() {
            Some(nulls) => Box::new(move |row, out| Ok(nulls.is_valid(row) && write(row, out)?)),
            None => write,
        })
    }

    fn value_writer<'a>(
        &self,
        field: &Field,
        array: &'a dyn Array,
        form: Form<'a>,
    ) -> Result<Writer<'a>> {
        use DataType::*;
        let ty = form.ty();
        if let Some(write) = number_writer(array, ty) {
            return Ok(write);
        }
        if let Some(write) = self.time_writer(array) {
            return Ok(quoted_in_json(write, ty));
        }
        if let Some(item) = list_item(array.data_type()) {
            return self.list_writer(item, array, form);
        }
        Ok(match array.data_type() {
            Null => Box::new(|_, _| Ok(false)),
            Boolean => each(array.as_boolean(), |value, out| {
                out.push_str(if value { "true" } else { "false" });
                Ok(())
            }),
            Utf8 => self.text_writer(field, array.as_string::<i32>(), form),
            LargeUtf8 => self.text_writer(field, array.as_string::<i64>(), form),
            Utf8View => self.text_writer(field, array.as_string_view(), form),
            Binary => bytes_writer(field, array.as_binary::<i32>(), ty),
            LargeBinary => bytes_writer(field, array.as_binary::<i64>(), ty),
            BinaryView => bytes_writer(field, array.as_binary_view(), ty),
            FixedSizeBinary(_) => bytes_writer(field, array.as_fixed_size_binary(), ty),
            Struct(_) => self.struct_writer(array.as_struct())?,
            Map(..) => self.map_writer(array.as_map())?,
            Dictionary(..) => downcast_dictionary_array! {
                array => {
                    let mut write = self.writer(field, array.values(), form)?;
                    Box::new(move |row, out| write(array.keys().value(row).as_usize(), out))
                },
                other => return Err(unsupported(other)),
            },
            RunEndEncoded(_, values) => downcast_run_array! {
                array => {
                    let mut write = self.writer(values, array.values(), form)?;
                    Box::new(move |row, out| write(array.get_physical_index(row), out))
                },
                other => return Err(unsupported(other)),
            },
            other => return Err(unsupported(other)),
        })
    }

    fn time_writer<'a>(&self, array: &'a dyn Array) -> Option<Writer<'a>> {
        use {DataType::*, IntervalUnit::*, TimeUnit::*};
        let truncates = self.truncate_nanoseconds;
        let clock = |unit: &TimeUnit| Clock {
            unit: *unit,
            truncates,
        };
        // Every unit has a type of its own, but they all store plain integers.
        let ticks = || {
            let data = array.to_data();
            arrow_buffer::ScalarBuffer::<i64>::new(
                data.buffers()[0].clone(),
                data.offset(),
                data.len(),
            )
        };
        Some(match array.data_type() {
            Date32 => each(array.as_primitive::<Date32Type>(), |days, out| {
                write_date(days.into(), out)
            }),
            Date64 => each(array.as_primitive::<Date64Type>(), |millis, out| {
                write_date(millis.div_euclid(86_400_000), out)
            }),
            Timestamp(unit, zone) => {
                let (clock, ticks, is_zoned) = (clock(unit), ticks(), zone.is_some());
                Box::new(move |row, out| {
                    clock
                        .write_timestamp(ticks[row], is_zoned, out)
                        .map(|()| true)
                })
            }
            Time32(unit @ Second) => {
                let clock = clock(unit);
                each(array.as_primitive::<Time32SecondType>(), move |it, out| {
                    clock.write_time(it.into(), out)
                })
            }
            Time32(unit) => {
                let clock = clock(unit);
                each(
                    array.as_primitive::<Time32MillisecondType>(),
                    move |it, out| clock.write_time(it.into(), out),
                )
            }
            Time64(unit) => {
                let (clock, ticks) = (clock(unit), ticks());
                Box::new(move |row, out| clock.write_time(ticks[row], out).map(|()| true))
            }
            Duration(unit) => {
                let (clock, ticks) = (clock(unit), ticks());
                Box::new(move |row, out| clock.write_interval(0, 0, ticks[row], out).map(|()| true))
            }
            Interval(YearMonth) => {
                let clock = clock(&Second);
                each(
                    array.as_primitive::<IntervalYearMonthType>(),
                    move |months, out| clock.write_interval(months, 0, 0, out),
                )
            }
            Interval(DayTime) => {
                let clock = clock(&Millisecond);
                each(
                    array.as_primitive::<IntervalDayTimeType>(),
                    move |it, out| clock.write_interval(0, it.days, it.milliseconds.into(), out),
                )
            }
            Interval(MonthDayNano) => {
                let clock = clock(&Nanosecond);
                each(
                    array.as_primitive::<IntervalMonthDayNanoType>(),
                    move |it, out| clock.write_interval(it.months, it.days, it.nanoseconds, out),
                )
            }
            _ => return None,
        })
    }

    fn text_writer<'a>(
        &self,
        field: &Field,
        array: impl ArrayAccessor<Item = &'a str> + 'a,
        form: Form<'a>,
    ) -> Writer<'a> {
        let is_document = field.extension_type_name() == Some("arrow.json");
        let is_json_string = matches!(form, Form::Nested) && !is_document;
        let ty = if is_json_string {
            &SqlType::Text
        } else {
            form.ty()
        };
        let mut speller = self.speller.clone();
        let write: Writer = Box::new(move |row, out| {
            let text = array.value(row);
            check_size(text.len())?;
            refuse_nul(text)?;
            Ok(speller
                .spell(text, ty)?
                .map(|text| out.push_str(text))
                .is_some())
        });
        if is_json_string {
            json_string(write)
        } else {
            write
        }
    }

    /// Writes an array literal for an array type, and JSON for any other.
    fn list_writer<'a>(
        &self,
        item: &Field,
        array: &'a dyn Array,
        form: Form<'a>,
    ) -> Result<Writer<'a>> {
        let (items, spans) = list_parts(array);
        let SqlType::Array(element) = form.ty() else {
            let write = or_json_null(self.writer(item, items, Form::Nested)?);
            return Ok(joined(['[', ']'], spans, write));
        };
        let is_dimension = list_item(items.data_type()).is_some() && !holds_json(element);
        let mut write = self.writer(
            item,
            items,
            if is_dimension {
                form
            } else {
                Form::Sql(element)
            },
        )?;
        let mut text = String::new();
        let write_item: Writer = Box::new(move |position, out| {
            text.clear();
            match write(position, &mut text)? {
                true if is_dimension => out.push_str(&text),
                is_value => push_array_item(is_value.then_some(&text), out),
            }
            Ok(true)
        });
        Ok(joined(['{', '}'], spans, write_item))
    }

    fn struct_writer<'a>(&self, array: &'a StructArray) -> Result<Writer<'a>> {
        let mut members = Vec::new();
        for (field, values) in array.fields().iter().zip(array.columns()) {
            let comma = if members.is_empty() { "" } else { "," };
            let key = format!("{comma}{}:", serde_json::Value::from(field.name().as_str()));
            members.push((key, or_json_null(self.writer(field, values, Form::Nested)?)));
        }
        Ok(Box::new(move |row, out| {
            out.push('{');
            for (key, write) in &mut members {
                out.push_str(key);
                write(row, out)?;
                check_size(out.len())?;
            }
            out.push('}');
            Ok(true)
        }))
    }

    fn map_writer<'a>(&self, array: &'a MapArray) -> Result<Writer<'a>> {
        let fields = array.entries().fields();
        let mut key =
            json_string(self.writer(&fields[0], array.keys(), Form::Sql(&SqlType::Text))?);
        let mut value = or_json_null(self.writer(&fields[1], array.values(), Form::Nested)?);
        let write_entry: Writer = Box::new(move |entry, out| {
            if !key(entry, out)? {
                return Err(invalid_value("a map has a NULL key"));
            }
            out.push(':');
            value(entry, out)
        });
        Ok(joined(
            ['{', '}'],
            between(array.value_offsets()),
            write_entry,
        ))
    }
}

fn number_writer<'a>(array: &'a dyn Array, ty: &'a SqlType) -> Option<Writer<'a>> {
    fn integers<T: ArrowPrimitiveType<Native: itoa::Integer>>(array: &dyn Array) -> Writer<'_> {
        each(array.as_primitive::<T>(), |value, out| {
            out.push_str(itoa::Buffer::new().format(value));
            Ok(())
        })
    }
    fn decimals<'a, T>(array: &'a dyn Array, ty: &'a SqlType) -> Writer<'a>
    where
        T: DecimalType<Native: std::fmt::Display>,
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

fn bytes_writer<'a>(
    field: &Field,
    array: impl ArrayAccessor<Item = &'a [u8]> + 'a,
    ty: &SqlType,
) -> Writer<'a> {
    let is_uuid = *ty == SqlType::Uuid || field.extension_type_name() == Some("arrow.uuid");
    let (is_bytea, is_json) = (*ty == SqlType::Bytea, holds_json(ty));
    let write = each(array, move |bytes, out| {
        check_size(bytes.len())?;
        match uuid::Uuid::from_slice(bytes).ok() {
            Some(uuid) if is_uuid && !is_bytea => {
                out.push_str(
                    uuid.hyphenated()
                        .encode_lower(&mut uuid::Uuid::encode_buffer()),
                );
            }
            _ if is_bytea || is_json => {
                out.push_str("\\x");
                let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
                out.extend(digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])));
            }
            // Older writers do not mark their strings as text.
            _ => {
                let text = str::from_utf8(bytes).map_err(|_| {
                    invalid_value("the bytes are not UTF-8 text")
                        .hint("Load them into a bytea column.")
                })?;
                refuse_nul(text)?;
                out.push_str(text);
            }
        }
        Ok(())
    });
    quoted_in_json(write, ty)
}

fn each<'a, A: ArrayAccessor + 'a>(
    array: A,
    write: impl Fn(A::Item, &mut String) -> Result<()> + 'a,
) -> Writer<'a> {
    Box::new(move |row, out| write(array.value(row), out).map(|()| true))
}

fn list_parts(array: &dyn Array) -> (&dyn Array, Spans<'_>) {
    fn viewed<'a, O: ArrowNativeType>(starts: &'a [O], sizes: &'a [O]) -> Spans<'a> {
        Box::new(|row| starts[row].as_usize()..starts[row].as_usize() + sizes[row].as_usize())
    }
    if let Some(list) = array.as_list_opt::<i32>() {
        (list.values(), between(list.value_offsets()))
    } else if let Some(list) = array.as_list_opt::<i64>() {
        (list.values(), between(list.value_offsets()))
    } else if let Some(list) = array.as_list_view_opt::<i32>() {
        (
            list.values(),
            viewed(list.value_offsets(), list.value_sizes()),
        )
    } else if let Some(list) = array.as_list_view_opt::<i64>() {
        (
            list.values(),
            viewed(list.value_offsets(), list.value_sizes()),
        )
    } else {
        let list = array.as_fixed_size_list();
        let size = list.value_length().as_usize();
        (
            list.values(),
            Box::new(move |row| row * size..(row + 1) * size),
        )
    }
}

fn between<O: ArrowNativeType>(offsets: &[O]) -> Spans<'_> {
    Box::new(|row| offsets[row].as_usize()..offsets[row + 1].as_usize())
}

fn joined<'a>(
    [open, close]: [char; 2],
    spans: Spans<'a>,
    mut write_item: Writer<'a>,
) -> Writer<'a> {
    Box::new(move |row, out| {
        out.push(open);
        for (count, item) in spans(row).enumerate() {
            if count > 0 {
                out.push(',');
            }
            write_item(item, out)?;
            check_size(out.len())?;
        }
        out.push(close);
        Ok(true)
    })
}

fn or_json_null(mut write: Writer<'_>) -> Writer<'_> {
    Box::new(move |row, out| {
        if !write(row, out)? {
            out.push_str("null");
        }
        Ok(true)
    })
}

fn quoted_in_json<'a>(write: Writer<'a>, ty: &SqlType) -> Writer<'a> {
    if holds_json(ty) {
        json_string(write)
    } else {
        write
    }
}

fn json_string(mut write: Writer<'_>) -> Writer<'_> {
    let (mut text, mut quoted) = (String::new(), Vec::new());
    Box::new(move |row, out| {
        text.clear();
        quoted.clear();
        let is_value = write(row, &mut text)?;
        if is_value && serde_json::to_writer(&mut quoted, &text).is_ok() {
            out.push_str(&String::from_utf8_lossy(&quoted));
        }
        Ok(is_value)
    })
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        Err(too_long("cell"))
    } else {
        Ok(())
    }
}

fn unsupported(ty: &DataType) -> Error {
    Error::new(
        Code::InvalidFile,
        format!("the Arrow type {ty} cannot be read"),
    )
    .hint("Cast the column to another type, or leave it out.")
}
