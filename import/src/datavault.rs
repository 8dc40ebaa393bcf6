//! datavault4dbt's `rec_track_sat`, the record-tracking satellite.

use super::jinja;
use super::settings::{DBT_GENERAL, Given, Result, Settings, Vocabulary, note_hooks};
use scd2_core::data::error::excerpt;
use scd2_core::spec::document::yaml::{Block, list, map, text};
use scd2_core::spec::document::{Content, MAX_BYTES, Mistake, Node};

const VOCABULARY: Vocabulary = Vocabulary {
    known: &[
        "tracked_hashkey",
        "source_models",
        "disable_hwm",
        "src_ldts",
        "src_rsrc",
        "src_stg",
        "additional_columns",
    ],
    wrappers: &["config", "yaml_metadata"],
    passed_over: &[DBT_GENERAL, "incremental_strategy"],
};

/// Ghost records are dated 0001-01-01 00:00:01 and 8888-12-31 23:59:59, in whichever zone wrote them.
const WITHOUT_GHOSTS: &str = r#"{from: "0001-01-03", to: "8888-12-30"}"#;

struct Model<'a> {
    name: &'a str,
    key: String,
    patterns: Vec<String>,
}

/// A model of another kind would otherwise be refused for lacking the settings of this one.
pub(super) fn refuse_other_macros(model: &str) -> Result<()> {
    const PACKAGES: [&str; 3] = ["automate_dv", "datavault4dbt", "dbtvault"];
    if model.len() > MAX_BYTES {
        return Ok(());
    }
    let calls = jinja::package_calls(model);
    if calls.iter().any(|(_, (_, name))| *name == "rec_track_sat") {
        return Ok(());
    }
    match calls
        .into_iter()
        .rfind(|(_, (package, _))| PACKAGES.contains(package))
    {
        Some((place, (package, name))) => Err(Mistake::new(
            &place,
            format!(
                "{package}.{} cannot be imported; of the Data Vault macros, only datavault4dbt.rec_track_sat can",
                excerpt(name)
            ),
        )),
        None => Ok(()),
    }
}

pub(super) fn import(root: &Node) -> Result<Block> {
    let settings = Settings::read(root, &VOCABULARY)?;
    settings.keep_apart(&["tracked_hashkey", "src_ldts", "src_rsrc", "src_stg"])?;
    let key = settings.required("tracked_hashkey")?.column()?;
    let models = models(settings.required("source_models")?, &key)?;
    let time = settings.column_or("src_ldts", "ldts")?;
    let record_source = settings.column_or("src_rsrc", "rsrc")?;
    let source_name = settings.column_or("src_stg", "stg")?;
    let all_static = models.iter().all(|model| !model.patterns.is_empty());

    let mut spec = Block::default();
    note_hooks(root, &mut spec);
    spec.set("key", &text(&key));
    spec.set("input", "sightings");
    spec.set("time", &text(&time));
    spec.nest("sources", sources(&models, &key, all_static));
    if !settings.is_true("disable_hwm")? && (all_static || models.len() == 1) {
        spec.set("watermark", &text(&time));
    }
    spec.set("time_range", WITHOUT_GHOSTS);

    let mut layout = Block::default();
    layout.set("record_source", &text(&record_source));
    layout.set("source_name", &text(&source_name));
    let mut order = vec![key, time, record_source, source_name];
    if let Some(extras) = settings.get("additional_columns") {
        let extras = extras.columns_except(&order)?;
        spec.set("untracked", &list(&extras));
        order.extend(extras);
    }
    layout.set("order", &list(&order));
    spec.set("others", "ignore");
    spec.nest("layout", layout);
    Ok(spec)
}

fn sources(models: &[Model], key: &str, all_static: bool) -> Block {
    let mut sources = Block::default();
    for model in models {
        let mut source = vec![("name", text(model.name))];
        if model.key != key {
            source.push(("key", text(&model.key)));
        }
        if all_static {
            source.push(("record_source", list(&model.patterns)));
        }
        sources.item(&map(&source));
    }
    sources
}

/// `source_models` is a name, a list of names or entries, or a map from name to entry.
fn models<'a>(given: Given<'a>, key: &str) -> Result<Vec<Model<'a>>> {
    let mut models = Vec::new();
    for item in given.items() {
        let is_entry = item.0.get("name").and_then(Node::text).is_some();
        match &item.0.content {
            Content::Map(entries)
                if !is_entry && entries.iter().all(|(_, it)| it.text().is_none()) =>
            {
                for (name, entry) in entries {
                    models.push(model(Some(Given(name)), entry, key)?);
                }
            }
            Content::Map(_) => models.push(model(None, item.0, key)?),
            _ => models.push(Model {
                name: item.text()?,
                key: key.to_owned(),
                patterns: Vec::new(),
            }),
        }
    }
    for (index, model) in models.iter().enumerate() {
        if models[..index]
            .iter()
            .any(|it| (it.name, &it.key) == (model.name, &model.key))
        {
            return Err(given.mistake(&format!("\"{}\" is listed twice", model.name)));
        }
    }
    if models.is_empty() {
        return Err(given.mistake("expected at least one model"));
    }
    Ok(models)
}

fn model<'a>(name: Option<Given<'a>>, entry: &'a Node, key: &str) -> Result<Model<'a>> {
    let entry = Settings::read(
        entry,
        &Vocabulary::only(&["name", "hk_column", "rsrc_static"]),
    )?;
    let mut patterns = Vec::new();
    for pattern in entry
        .get("rsrc_static")
        .map(Given::items)
        .unwrap_or_default()
    {
        patterns.push(pattern.text()?.to_owned());
    }
    Ok(Model {
        name: name.map_or_else(|| entry.required("name"), Ok)?.text()?,
        key: entry.column_or("hk_column", key)?,
        patterns,
    })
}
