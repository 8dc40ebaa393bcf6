//! Lists, structs and maps, as array literals or JSON.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, MapArray, StructArray};
use arrow_buffer::ArrowNativeType;
use arrow_schema::Field;
use scd2_core::{Result, SqlType};

use super::types::list_item;
use super::writer::{Form, Writer, check_size, json_string};
use crate::errors::invalid_value;
use crate::spelling::push_array_item;

/// Builds the writer of an inner array.
pub type Inner<'c, 'a> = &'c dyn Fn(&Field, &'a dyn Array, Form<'a>) -> Result<Writer<'a>>;

/// Where a row's items lie among those of all rows.
type Spans<'a> = Box<dyn Fn(usize) -> Range<usize> + 'a>;

/// Writes an array literal for an array type, and JSON for any other.
pub fn list_writer<'a>(
    inner: Inner<'_, 'a>,
    item: &Field,
    array: &'a dyn Array,
    form: Form<'a>,
) -> Result<Writer<'a>> {
    let (items, spans) = list_parts(array);
    let SqlType::Array(element) = form.ty() else {
        let write = or_json_null(inner(item, items, Form::Nested)?);
        return Ok(joined(['[', ']'], spans, write));
    };
    let is_dimension = list_item(items.data_type()).is_some() && !element.is_json();
    let mut write = inner(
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

pub fn struct_writer<'a>(
    inner: Inner<'_, 'a>,
    array: &'a StructArray,
    omits_nulls: bool,
) -> Result<Writer<'a>> {
    let mut members = Vec::new();
    for (field, values) in array.fields().iter().zip(array.columns()) {
        let key = format!("{}:", serde_json::Value::from(field.name().as_str()));
        let write = inner(field, values, Form::Nested)?;
        members.push((
            key,
            if omits_nulls {
                write
            } else {
                or_json_null(write)
            },
        ));
    }
    Ok(Box::new(move |row, out| {
        out.push('{');
        let first = out.len();
        for (key, write) in &mut members {
            let start = out.len();
            out.extend([if start == first { "" } else { "," }, key]);
            if !write(row, out)? {
                out.truncate(start);
            }
            check_size(out.len())?;
        }
        out.push('}');
        Ok(true)
    }))
}

pub fn map_writer<'a>(inner: Inner<'_, 'a>, array: &'a MapArray) -> Result<Writer<'a>> {
    let fields = array.entries().fields();
    let mut key = json_string(inner(&fields[0], array.keys(), Form::Sql(&SqlType::Text))?);
    let mut value = or_json_null(inner(&fields[1], array.values(), Form::Nested)?);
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
