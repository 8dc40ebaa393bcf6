//! Strings and bytes as text.

use arrow_array::ArrayAccessor;
use arrow_schema::Field;
use scd2_core::SqlType;

use super::writer::{Form, Writer, check_size, each, json_string, quoted_in_json};
use crate::errors::{invalid_value, refuse_nul};
use crate::spelling::Speller;

pub fn text_writer<'a>(
    speller: &Speller,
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
    let mut speller = speller.clone();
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

pub fn bytes_writer<'a>(
    field: &Field,
    array: impl ArrayAccessor<Item = &'a [u8]> + 'a,
    ty: &SqlType,
) -> Writer<'a> {
    let is_uuid = *ty == SqlType::Uuid || field.extension_type_name() == Some("arrow.uuid");
    let (is_bytea, is_json) = (*ty == SqlType::Bytea, ty.is_json());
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
