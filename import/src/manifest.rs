//! All the snapshots of a dbt project, from the `manifest.json` in which dbt has resolved their settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::settings::HOOKS;
use super::{import_spec, jinja};
use scd2_core::spec::document::yaml::{Block, text};

#[derive(Deserialize)]
pub struct Manifest {
    nodes: BTreeMap<String, Resource>,
    #[serde(default)]
    sources: BTreeMap<String, Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    name: String,
    resource_type: String,
    database: Option<String>,
    /// With its database. An ephemeral model has none.
    relation_name: Option<String>,
    raw_code: String,
    config: Map<String, Json>,
    depends_on: Dependencies,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependencies {
    nodes: Vec<String>,
}

/// A snapshot, as a dimension of a project file.
#[derive(Debug, Serialize)]
pub struct Imported {
    pub snapshot: String,
    pub target: String,
    pub source: String,
    /// `None` if its settings cannot be imported.
    pub spec: Option<String>,
    /// What is left to do by hand.
    pub needs: Vec<String>,
}

impl Resource {
    /// Its name within a database, if it is in that one, with only the quotes that it needs.
    fn name_in(&self, database: &str) -> Option<String> {
        let full = self.relation_name.as_deref()?;
        let name = (full.strip_prefix(&format!("\"{database}\".")))
            .or_else(|| full.strip_prefix(&format!("{database}.")))?;
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_\".".contains(c);
        let needs_no_quotes =
            name.chars().all(is_plain) && name.matches('.').count() == 1 && !name.contains("\"\"");
        Some(if needs_no_quotes {
            name.replace('"', "")
        } else {
            name.to_owned()
        })
    }
}

impl Manifest {
    /// Each comes after those that it selects from.
    pub fn snapshots(&self) -> Vec<Imported> {
        let mut waiting = Vec::from_iter(
            self.nodes
                .iter()
                .filter(|(_, it)| it.resource_type == "snapshot"),
        );
        let mut all = Vec::new();
        while !waiting.is_empty() {
            let waits = |it: &Resource| {
                waiting
                    .iter()
                    .any(|(id, _)| it.depends_on.nodes.contains(id))
            };
            let next = waiting.iter().position(|(_, it)| !waits(it)).unwrap_or(0);
            all.push(self.import(waiting.remove(next).1));
        }
        all
    }

    fn import(&self, snapshot: &Resource) -> Imported {
        let (database, mut needs) = (snapshot.database.as_deref().unwrap_or_default(), Vec::new());
        let target = snapshot
            .name_in(database)
            .unwrap_or_else(|| snapshot.name.clone());
        let relation = match &snapshot.depends_on.nodes[..] {
            [only] if jinja::selects_one_relation(&snapshot.raw_code) => {
                self.nodes.get(only).or(self.sources.get(only))
            }
            _ => None,
        };
        let source = relation.and_then(|it| it.name_in(database)).unwrap_or_else(|| {
            let view = match target.strip_suffix('"') {
                Some(open) => format!("{open}_source\""),
                None => format!("{target}_source"),
            };
            needs.push(format!("its query is not a plain select of one table; make that a model or a view named {view}"));
            view
        });
        let mut config = snapshot.config.clone();
        config.retain(|_, value| !value.is_null());
        let hooks = HOOKS.map(|name| config.remove(name));
        if hooks
            .iter()
            .flatten()
            .any(|it| it.as_array().is_none_or(|all| !all.is_empty()))
        {
            needs.push(
                "its hooks or sql_header are not imported; run any that it needs beside the load"
                    .to_owned(),
            );
        }
        let spec = import_spec("dbt", &Json::Object(config).to_string());
        let refusal = spec.as_ref().err().map(|it| it.cause().to_owned());
        needs.extend(refusal.map(|it| format!("it is left out: {it}")));
        Imported {
            snapshot: snapshot.name.clone(),
            target,
            source,
            spec: spec.ok(),
            needs,
        }
    }
}

impl Imported {
    /// As an item of a project file's `dimensions`.
    pub fn to_yaml(&self) -> String {
        let mut notes = Block::default();
        self.needs
            .iter()
            .for_each(|it| notes.comment(&format!("{}: {it}", self.snapshot)));
        let mut lines = Vec::from_iter(notes.into_text().lines().map(str::to_owned));
        if let Some(spec) = &self.spec {
            lines.push(format!("- target: {}", text(&self.target)));
            lines.push(format!("  source: {}", text(&self.source)));
            lines.push("  spec:".to_owned());
            lines.extend(spec.lines().map(|line| format!("    {line}")));
        }
        Vec::from_iter(lines.iter().map(|line| format!("  {line}"))).join("\n")
    }
}
