//! Picks the writer for an Arrow array and a wanted type.

use arrow_array::cast::AsArray;
use arrow_array::{Array, downcast_dictionary_array, downcast_run_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, Field};
use scd2_core::{Error, Result};

use super::nested::{list_writer, map_writer, struct_writer};
use super::numbers::number_writer;
use super::strings::{bytes_writer, text_writer};
use super::times::time_writer;
use super::types::list_item;
use super::writer::{Form, Writer, each, quoted_in_json};
use crate::errors::invalid_file;
use crate::spelling::Speller;

pub struct Cells {
    pub speller: Speller,
    pub truncate_nanoseconds: bool,
    /// A frame gives every struct the fields that any one has, so a NULL one is not that row's own.
    pub omits_null_fields: bool,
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
        let inner = |field: &Field, array, form| self.writer(field, array, form);
        if let Some(write) = number_writer(array, ty) {
            return Ok(write);
        }
        if let Some(write) = time_writer(field, array, self.truncate_nanoseconds) {
            return Ok(quoted_in_json(write, ty));
        }
        if let Some(item) = list_item(array.data_type()) {
            return list_writer(&inner, item, array, form);
        }
        Ok(match array.data_type() {
            Null => Box::new(|_, _| Ok(false)),
            Boolean => each(array.as_boolean(), |value, out| {
                out.push_str(if value { "true" } else { "false" });
                Ok(())
            }),
            Utf8 => text_writer(&self.speller, field, array.as_string::<i32>(), form),
            LargeUtf8 => text_writer(&self.speller, field, array.as_string::<i64>(), form),
            Utf8View => text_writer(&self.speller, field, array.as_string_view(), form),
            Binary => bytes_writer(field, array.as_binary::<i32>(), ty),
            LargeBinary => bytes_writer(field, array.as_binary::<i64>(), ty),
            BinaryView => bytes_writer(field, array.as_binary_view(), ty),
            FixedSizeBinary(_) => bytes_writer(field, array.as_fixed_size_binary(), ty),
            Struct(_) => struct_writer(&inner, array.as_struct(), self.omits_null_fields)?,
            Map(..) => map_writer(&inner, array.as_map())?,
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
}

fn unsupported(ty: &DataType) -> Error {
    invalid_file(format!("the Arrow type {ty} cannot be read"))
        .hint("Cast the column to another type, or leave it out.")
}
