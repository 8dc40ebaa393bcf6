//! A sheet's bytes and flags: how it looks, and what `scd2 init` would make of it.

use std::io::Cursor;

use js_sys::Uint8Array;
use scd2_core::binding::loose_name;
use scd2_core::{Code, Error, Result, SqlType};
use scd2_files::profile::{Proposal, Survey, snake_case};
use scd2_files::{Options, Preview};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::boundary::{self, give, take};
use crate::problem::Problem;

const MAX_COLUMNS: usize = 200;
/// About what a load and its table take, for each byte of the file.
#[cfg(target_arch = "wasm32")]
const HEAP_PER_BYTE: usize = 24;

#[derive(Deserialize, Tsify)]
pub struct Input {
    /// Its extension counts as a file's does.
    name: String,
    #[serde(with = "preserve")]
    #[tsify(type = "Uint8Array")]
    bytes: Uint8Array,
    /// The command's, in snake case.
    #[serde(with = "preserve")]
    #[tsify(type = "object")]
    flags: JsValue,
    /// The types that the user chose, which may be for other sheets' columns too.
    chosen: Vec<(String, String)>,
}

impl Input {
    fn options(&self, key: &[String]) -> Result<Options> {
        Ok(Options {
            key: key.to_vec(),
            ..take(self.flags.clone())?
        })
    }

    pub fn open(&self, key: &[String]) -> Result<scd2_files::File> {
        let bytes = Cursor::new(self.bytes.to_vec());
        let file = scd2_files::from_bytes(&self.name, bytes, &self.options(key)?)?;
        if file.layout().headings.len() <= MAX_COLUMNS {
            return Ok(file);
        }
        let message = format!("a load can have {MAX_COLUMNS} columns here, and this has more");
        Err(Error::new(Code::LimitExceeded, message))
    }

    /// Those that are for this file's columns.
    pub fn chosen(&self, file: &scd2_files::File) -> Vec<(String, String)> {
        let own = Vec::from_iter(names(file).map(loose_name));
        let chosen = self.chosen.iter().cloned();
        chosen
            .filter(|it| own.contains(&loose_name(&it.0)))
            .collect()
    }

    /// It guesses a key only if the file lacks the spec's.
    fn propose(&self, file: scd2_files::File, key: &[String]) -> Result<Proposal> {
        let has = |name: &String| names(&file).any(|it| loose_name(it) == loose_name(name));
        let known_key = if key.iter().all(has) { key } else { &[] };
        let (types, mut survey) = (
            parsed(&self.chosen(&file)),
            Survey::new(&self.options(key)?)?,
        );
        survey.add_file(file, &types)?;
        survey.propose(self.name.split('.').next().unwrap_or_default(), known_key)
    }
}

fn names(file: &scd2_files::File) -> impl Iterator<Item = &str> {
    file.layout().headings.iter().map(|it| it.name.as_str())
}

pub fn parsed(types: &[(String, String)]) -> Vec<(String, SqlType)> {
    let parse = |(name, ty): &(String, String)| (name.clone(), SqlType::parse(ty));
    types.iter().map(parse).collect()
}

#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Surveyed {
    /// One for each heading.
    columns: Vec<Proposed>,
    /// The spec's, or else a guess.
    key: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    header_line: Option<u64>,
    /// Why no column has a type.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<Problem>,
}

#[derive(Default, Serialize, Tsify)]
pub struct Proposed {
    name: String,
    /// Absent if the cells gave nothing to go by, or the user has chosen one.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// Throws if the header cannot be read.
#[wasm_bindgen(unchecked_return_type = "Surveyed")]
pub fn survey(
    #[wasm_bindgen(unchecked_param_type = "Input")] input: JsValue,
    key: Vec<String>,
) -> boundary::Result<JsValue> {
    let input: Input = take(input)?;
    // One growth of the heap costs far less than many.
    #[cfg(target_arch = "wasm32")]
    crate::heap::reserve(input.bytes.length() as usize * HEAP_PER_BYTE);
    let file = input.open(&key)?;
    let untyped = Vec::from_iter(names(&file).map(|it| Proposed {
        name: snake_case(it),
        ..Proposed::default()
    }));
    let header_line = file.header_line;
    let surveyed = match input.propose(file, &key) {
        Ok(proposal) => surveyed(&proposal),
        Err(error) => Surveyed {
            columns: untyped,
            problem: Some(Problem::of(error)),
            ..Surveyed::default()
        },
    };
    Ok(give(&Surveyed {
        header_line,
        ..surveyed
    }))
}

fn surveyed(proposal: &Proposal) -> Surveyed {
    let columns = Vec::from_iter(proposal.columns.iter().map(|it| Proposed {
        name: proposal.plain_name(it),
        ty: it.has_values.then(|| it.ty.to_string()),
        reason: it.reason.clone().filter(|_| it.has_values),
    }));
    Surveyed {
        key: Vec::from_iter(proposal.key.iter().map(|&it| columns[it].name.clone())),
        columns,
        ..Surveyed::default()
    }
}

/// A workbook's sheet as CSV, or text decoded.
#[derive(Serialize, Tsify)]
pub struct Previewed {
    lines: Vec<String>,
    sheets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<String>,
}

#[wasm_bindgen(unchecked_return_type = "Previewed")]
pub fn preview(
    #[wasm_bindgen(unchecked_param_type = "Input")] input: JsValue,
    most_bytes: usize,
) -> boundary::Result<JsValue> {
    let input: Input = take(input)?;
    let bytes = Cursor::new(input.bytes.to_vec());
    let preview = Preview::of(bytes, &input.options(&[])?, most_bytes);
    let preview = preview.map_err(|error| error.about(&input.name))?;
    Ok(give(&Previewed {
        lines: preview.lines,
        sheets: preview.sheets,
        sheet: preview.sheet,
    }))
}
