//! Finds a tool's settings in a pasted document, and reads them under the user's own names.

use super::sql;
use scd2_core::data::error::{Place, excerpt, nearest};
use scd2_core::spec::document::yaml::Block;
use scd2_core::spec::document::{Content, Mistake, Node};

pub(super) type Result<T> = std::result::Result<T, Mistake>;

/// The functions whose arguments are settings.
pub(super) const CALLS: [&str; 4] = ["config", "kiri_scd2_dim", "rec_track_sat", "scd"];

/// What any dbt model or snapshot can set without changing its rows: dbt's own settings, and then those by which
/// a warehouse stores a table. Four of the tools run in dbt.
pub(super) const DBT_GENERAL: &str = "access alias backup batch_size begin column_types columns \
    concurrent_batches constraints contract data_tests database description docs enabled event_time \
    freshness full_refresh grants group indexes lookback materialized meta name \
    on_configuration_change packages persist_docs post-hook post_hook pre-hook pre_hook quote_columns \
    quoting relation schema sql_header static_analysis tags target_database target_schema tests \
    version \
    as_columnstore auto_liquid_cluster automatic_clustering base_location_root base_location_subpath \
    bind bucket_count bucketed_by buckets catalog_name change_tracking cluster_by clustered_by \
    compression copy_grants databricks_compute databricks_tags dist engine external_location \
    external_volume file_format format include_full_name_in_path kms_key_name labels \
    labels_from_meta liquid_clustered_by location_root options order_by partition_by partitioned_by \
    primary_index query_tag query_tags require_partition_filter resource_tags s3_data_dir \
    s3_data_naming secure snowflake_warehouse sort sort_type table_format table_properties table_tag \
    table_type tblproperties tmp_relation_type transient unlogged write_compression zorder";

/// The settings by which dbt runs SQL of the user's own, which may change rows.
pub(super) const HOOKS: [&str; 5] = [
    "post-hook",
    "post_hook",
    "pre-hook",
    "pre_hook",
    "sql_header",
];

pub(super) fn note_hooks(root: &Node, spec: &mut Block) {
    if has_hooks(root) {
        spec.comment(
            "Hooks and sql_header are not imported. Run any that the table needs beside the load.",
        );
    }
}

fn has_hooks(node: &Node) -> bool {
    match &node.content {
        Content::List(items) => items.iter().any(has_hooks),
        Content::Map(entries) => entries.iter().any(|(key, value)| {
            match key.text().unwrap_or_default().trim_start_matches('+') {
                "models" | "seeds" => false,
                name if HOOKS.contains(&name) => value.items().iter().any(|it| Given(it).is_set()),
                _ => has_hooks(value),
            }
        }),
        _ => false,
    }
}

/// The path of the entry `name` in the map at `path`.
pub(super) fn entry_path(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    format!("{path}{dot}{}", excerpt(name))
}

/// The complaint about a word processor's quote, if `code` starts with one.
pub(super) fn typographic_quote(code: &str) -> Option<&'static str> {
    code.starts_with(['‘', '’', '“', '”'])
        .then_some("this is a typographic quote; use ' or \"")
}

/// Each column once, where it first stands, less those in `except`.
pub(super) fn distinct(columns: Vec<String>, except: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    for column in columns {
        if !kept.contains(&column) && !except.contains(&column) {
            kept.push(column);
        }
    }
    kept
}

/// Stands for a value that only running the code could give. It is refused if its setting matters.
pub(super) fn computed() -> Content {
    Content::Text("{{ computed }}".to_owned())
}

pub(super) fn several<'a>(place: &Place, names: impl Iterator<Item = &'a str>) -> Mistake {
    let names = Vec::from_iter(names.take(10).map(excerpt)).join(", ");
    let message = format!(
        "expected the settings of exactly one table, and found those of {names}; give one at a time"
    );
    Mistake::new(place, message)
}

/// The keys that may appear in a configuration. Any other is refused, since it could be a slip.
pub(super) struct Vocabulary {
    /// The settings that are read.
    pub known: &'static [&'static str],
    /// Keys whose value holds more settings, such as dbt's `config`.
    pub wrappers: &'static [&'static str],
    /// Groups of space-separated settings that have no bearing here.
    pub passed_over: &'static [&'static str],
}

impl Vocabulary {
    pub fn passes_over(&self, name: &str) -> bool {
        (self.passed_over.iter()).any(|group| group.split(' ').any(|it| it == name))
    }

    pub const fn only(known: &'static [&'static str]) -> Self {
        Self {
            known,
            wrappers: &[],
            passed_over: &[],
        }
    }
}

pub(super) struct Settings<'a> {
    given: Vec<(&'a str, Given<'a>)>,
    /// Those that were given, or set to nothing.
    mentioned: Vec<&'a str>,
    /// The innermost map, where a missing setting belongs.
    home: &'a Place,
}

impl<'a> Settings<'a> {
    pub fn read(node: &'a Node, vocabulary: &Vocabulary) -> Result<Self> {
        let mut settings = Self::none(&node.place);
        settings.gather(node, vocabulary)?;
        Ok(settings)
    }

    pub fn none(home: &'a Place) -> Self {
        Self {
            given: Vec::new(),
            mentioned: Vec::new(),
            home,
        }
    }

    fn gather(&mut self, node: &'a Node, vocabulary: &Vocabulary) -> Result<()> {
        let entries = match &node.content {
            Content::Null => return Ok(()),
            Content::Map(entries) => entries,
            Content::List(items) if items.len() == 1 => return self.gather(&items[0], vocabulary),
            Content::List(items) => {
                let names = items
                    .iter()
                    .map(|it| it.get("name").and_then(Node::text).unwrap_or("?"));
                return Err(several(&node.place, names));
            }
            _ => return Err(Given(node).mistake("expected settings, as in \"name: value\"")),
        };
        self.home = &node.place;
        self.take(entries, vocabulary)
    }

    pub fn take(
        &mut self,
        entries: impl IntoIterator<Item = &'a (Node, Node)>,
        vocabulary: &Vocabulary,
    ) -> Result<()> {
        for (key, value) in entries {
            // dbt_project.yml marks settings with a plus.
            let name = Given(key).text()?.trim_start_matches('+');
            if vocabulary.known.contains(&name) {
                if self.get(name).is_some() {
                    return Err(Given(key).mistake("this setting is given twice"));
                }
                self.mentioned.push(name);
                if Given(value).is_set() {
                    self.given.push((name, Given(value)));
                }
            } else if vocabulary.wrappers.contains(&name) {
                self.gather(value, vocabulary)?;
            } else if name == "meta" && vocabulary.wrappers.iter().any(|it| value.get(it).is_some())
            {
                // Anyone can put anything in dbt's meta, so only the tool's own part is read.
                for inner in vocabulary.wrappers.iter().filter_map(|it| value.get(it)) {
                    self.gather(inner, vocabulary)?;
                }
            } else if !vocabulary.passes_over(name) {
                let advice = match nearest(name, vocabulary.known.iter().copied()) {
                    Some(near) => format!("did you mean \"{near}\"?"),
                    None => "remove it if it has no effect on the rows".to_owned(),
                };
                return Err(
                    Given(key).mistake(&format!("this setting cannot be imported; {advice}"))
                );
            }
        }
        Ok(())
    }

    /// Takes another's settings in place of its own.
    pub fn overlay(&mut self, inner: Self) {
        if !inner.is_empty() {
            self.home = inner.home;
        }
        self.given
            .retain(|(name, _)| !inner.mentioned.contains(name));
        self.given.extend(inner.given);
    }

    pub fn is_empty(&self) -> bool {
        self.mentioned.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<Given<'a>> {
        let found = self.given.iter().find(|(it, _)| *it == name);
        found.map(|(_, value)| *value)
    }

    pub fn required(&self, name: &str) -> Result<Given<'a>> {
        self.get(name).ok_or_else(|| {
            let place = Place {
                path: entry_path(&self.home.path, name),
                ..*self.home
            };
            Mistake::new(&place, "this setting is required")
        })
    }

    pub fn column_or(&self, name: &str, default: &str) -> Result<String> {
        self.get(name).map_or(Ok(default.to_owned()), Given::column)
    }

    pub fn text_or(&self, name: &str, default: &'a str) -> Result<&'a str> {
        self.get(name).map_or(Ok(default), Given::text)
    }

    /// One of `words`, by default the first.
    pub fn choice(&self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        self.get(name)
            .map_or(Ok(words[0]), |given| given.one_of(words))
    }

    /// Refuses a column that two of these settings name.
    pub fn keep_apart(&self, names: &[&str]) -> Result<()> {
        let mut taken: Vec<(&str, String)> = Vec::new();
        for (name, given) in self.given.iter().filter(|(name, _)| names.contains(name)) {
            // What is not a column at all is reported where the setting is read.
            for column in given.columns().unwrap_or_default() {
                if let Some((other, _)) = taken.iter().find(|(_, it)| *it == column) {
                    let column = excerpt(&column);
                    return Err(given.mistake(&format!("\"{column}\" is already named by {other}")));
                }
                taken.push((name, column));
            }
        }
        Ok(())
    }

    pub fn is_true(&self, name: &str) -> Result<bool> {
        let Some(given) = self.get(name) else {
            return Ok(false);
        };
        match given.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" if !matches!(given.0.content, Content::Bool(..)) => Err(given.mistake(
                "dbt takes any text in quotes for true; write true to go on as it did, or false without quotes",
            )),
            "false" | "no" | "off" => Ok(false),
            _ => Err(given.mistake("expected true or false")),
        }
    }
}

/// The value of one setting.
#[derive(Clone, Copy)]
pub(super) struct Given<'a>(pub &'a Node);

impl<'a> Given<'a> {
    pub fn mistake(self, message: &str) -> Mistake {
        Mistake::new(&self.0.place, message)
    }

    /// Python spells null `None`, and all of these tools take an empty string for unset.
    fn is_set(self) -> bool {
        self.0.content != Content::Null && !matches!(self.0.text(), Some("" | "None"))
    }

    pub fn text(self) -> Result<&'a str> {
        let text = self
            .0
            .text()
            .ok_or_else(|| self.mistake("expected one name or value"))?;
        if text.contains("{{") {
            return Err(self.mistake(
                "a template or computed value cannot be imported; write the value that it gives",
            ));
        }
        Ok(text)
    }

    pub fn one_of(self, words: &[&'static str]) -> Result<&'static str> {
        let text = self.text()?;
        let word = words.iter().find(|word| word.eq_ignore_ascii_case(text));
        word.copied().ok_or_else(|| {
            self.mistake(&format!(
                "\"{}\" cannot be imported; expected one of {}",
                excerpt(text),
                words.join(", ")
            ))
        })
    }

    /// The items of a list, of which a plain value is the only one.
    pub fn items(self) -> Vec<Self> {
        match &self.0.content {
            Content::List(items) => items.iter().map(Given).collect(),
            _ => vec![self],
        }
    }

    pub fn column(self) -> Result<String> {
        self.column_in(self.text()?)
    }

    /// The column that `written`, a part of this value, names.
    pub fn column_in(self, written: &str) -> Result<String> {
        sql::column(written).ok_or_else(|| {
            self.mistake(&format!(
                "\"{}\" is not a column name; list several columns as [a, b], or compute an expression in a view",
                excerpt(written)
            ))
        })
    }

    /// A list of columns, each once, less those in `except`.
    pub fn columns_except(self, except: &[String]) -> Result<Vec<String>> {
        let columns = self.items().into_iter().map(Self::column);
        Ok(distinct(columns.collect::<Result<_>>()?, except))
    }

    /// One column or more.
    pub fn columns(self) -> Result<Vec<String>> {
        self.some_items()?;
        self.columns_except(&[])
    }

    /// The items of a list of columns, which must have one.
    pub fn some_items(self) -> Result<Vec<Self>> {
        Some(self.items())
            .filter(|items| !items.is_empty())
            .ok_or_else(|| self.mistake("expected at least one column"))
    }
}
