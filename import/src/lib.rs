//! Other tools' configurations, as ordinary specs. No other crate knows a tool by name.

#![forbid(unsafe_code)]

mod dataform;
mod datavault;
mod dbt;
mod dwlab;
mod expression;
mod jinja;
mod kirimana;
mod layers;
pub mod manifest;
mod script;
mod settings;
mod sql;
#[cfg(test)]
mod tests;

use scd2_core::data::error::{excerpt, nearest};
use scd2_core::spec::document::{self, Mistake, Node};
use scd2_core::{Code, Error, Result, Spec};

type Importer = fn(&Node) -> settings::Result<document::yaml::Block>;

const IMPORTERS: [(&str, Importer); 5] = [
    ("dataform", dataform::import),
    ("datavault", datavault::import),
    ("dbt", dbt::import),
    ("dwlab", dwlab::import),
    ("kirimana", kirimana::import),
];

/// Translates a tool's own settings into the text of a spec. They are YAML, JSON, or the model or
/// script in which they are arguments.
///
/// Fails if the tool is unknown, or if a setting is missing, wrong or cannot be honoured. The error
/// calls the setting what the configuration calls it.
///
/// ```
/// use scd2_import::import_spec;
///
/// let spec = import_spec("dataform", "{uniqueKey: id, timestamp: updated_at}").unwrap();
/// assert!(spec.starts_with("key: id\ninput: changes\ntime: updated_at\n"));
///
/// let error = import_spec("dataform", "uniqueKey: id").unwrap_err();
/// assert!(error.message.contains("timestamp: this setting is required"));
/// ```
pub fn import_spec(tool: &str, config: &str) -> Result<String> {
    let (tool, import) = IMPORTERS
        .into_iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(tool.trim()))
        .ok_or_else(|| unknown_tool(tool))?;
    let what = format!("{tool} configuration");
    let refuse = |mistake| document::refusal(Code::InvalidConfig, &what, &[mistake]);
    if tool == "datavault" {
        datavault::refuse_other_macros(config).map_err(refuse)?;
    }
    let root = match as_code(config).map_err(refuse)? {
        Some(arguments) => arguments,
        None => layers::parse(config).map_err(|mistake| {
            refuse(mistake)
                .hint("Give the settings as YAML or JSON, or paste the whole call that holds them.")
        })?,
    };
    let spec = import(&root).map_err(refuse)?.into_text();
    match Spec::mistakes(&spec).first() {
        None => Ok(spec),
        Some(mistake) => Err(refuse(Mistake {
            too_large: mistake.too_large,
            ..Mistake::new(&root.place, &mistake.message)
        })),
    }
}

/// The arguments of the calls in a model or a script. `None` for any other text.
fn as_code(text: &str) -> settings::Result<Option<Node>> {
    if text.len() > document::MAX_BYTES {
        return Ok(None);
    }
    let text = text.trim_start_matches('\u{feff}');
    // Jinja and YAML both end a line at a lone CR.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    jinja::settings(text)?.map_or_else(|| script::settings(text), |it| Ok(Some(it)))
}

fn unknown_tool(tool: &str) -> Error {
    let names = IMPORTERS.map(|(name, _)| name);
    let suggestion = nearest(tool, names)
        .map(|near| format!("; did you mean \"{near}\"?"))
        .unwrap_or_default();
    Error::new(
        Code::InvalidArgument,
        format!("unknown tool \"{}\"{suggestion}", excerpt(tool)),
    )
    .hint(format!("The tools are {}.", names.join(", ")))
}
