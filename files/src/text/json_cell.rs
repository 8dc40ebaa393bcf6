//! A JSON value as the text of a wanted type.

use scd2_core::{Error, Result, SqlType};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json_objects::Nesting;
use crate::errors::{invalid_value, refuse_nul};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::spelling::{Speller, push_array_item, without_zero_fraction};

pub struct JsonCells {
    speller: Speller,
    unescaped: String,
    literal: String,
}

impl JsonCells {
    pub fn new(speller: Speller) -> Self {
        Self {
            speller,
            unescaped: String::new(),
            literal: String::new(),
        }
    }

    /// `json` is one valid value.
    pub fn spell<'a>(&'a mut self, json: &'a str, ty: &SqlType) -> Result<Option<&'a str>> {
        if json.starts_with(['[', '{']) {
            check_depth(json)?;
        }
        match ty {
            SqlType::Array(element) if json.starts_with('[') => {
                let mut literal = std::mem::take(&mut self.literal);
                literal.clear();
                self.push_array(json, element, &mut literal)?;
                self.literal = literal;
                Ok(Some(&self.literal))
            }
            _ => self.spell_item(json, ty),
        }
    }

    fn spell_item<'a>(&'a mut self, json: &'a str, ty: &SqlType) -> Result<Option<&'a str>> {
        match json.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            _ if json == "null" => Ok(None),
            _ if ty.is_json() => Ok(Some(json)),
            Some(text) if !text.contains('\\') => self.speller.spell(text, ty),
            Some(_) => {
                let mut source = serde_json::Deserializer::from_str(json);
                String::deserialize_in_place(&mut source, &mut self.unescaped).map_err(invalid)?;
                refuse_nul(&self.unescaped)?;
                self.speller.spell(&self.unescaped, ty)
            }
            None if ty.is_integer() => Ok(Some(without_zero_fraction(json))),
            // pandas writes 1 as 1.0 once its column has a gap.
            None => Ok(Some(json.strip_suffix(".0").unwrap_or(json))),
        }
    }

    fn push_array(&mut self, json: &str, element: &SqlType, literal: &mut String) -> Result<()> {
        let items: Vec<&RawValue> = serde_json::from_str(json).map_err(invalid)?;
        literal.push('{');
        for (position, item) in items.into_iter().map(RawValue::get).enumerate() {
            if position > 0 {
                literal.push(',');
            }
            match item.starts_with('[') && !element.is_json() {
                true => self.push_array(item, element, literal)?,
                false => push_array_item(self.spell_item(item, element)?, literal),
            }
        }
        literal.push('}');
        Ok(())
    }
}

fn invalid(error: serde_json::Error) -> Error {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    invalid_value(format!("invalid JSON: {cause}"))
}

/// `serde_json` sets no limit on a value that it only passes over.
fn check_depth(json: &str) -> Result<()> {
    let mut nesting = Nesting::default();
    match json.bytes().any(|byte| nesting.step(byte) > MAX_DEPTH) {
        true => Err(too_deep()),
        false => Ok(()),
    }
}
