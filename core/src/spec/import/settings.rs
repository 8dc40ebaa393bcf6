//! Finds a tool's settings in a pasted document, and reads them under the user's own names.

use super::sql;
use crate::data::error::Place;
use crate::data::error::{excerpt, nearest};
use crate::spec::document::{Content, Mistake, Node};

pub(super) type Result<T> = std::result::Result<T, Mistake>;

/// What any dbt model or snapshot can set without changing its rows. Four of the tools run in dbt.
pub(super) const DBT_GENERAL: &str = "access alias backup cluster_by columns constraints contract \
    data_tests database description dist docs enabled event_time file_format full_refresh grants \
    group indexes labels materialized meta name partition_by persist_docs post-hook post_hook \
    pre-hook pre_hook query_tag quote_columns quoting relation schema snowflake_warehouse sort \
    sql_header tags target_database target_schema tests transient unlogged version";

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
    /// The innermost map, where a missing setting belongs.
    home: &'a Place,
}

impl<'a> Settings<'a> {
    pub fn read(node: &'a Node, vocabulary: &Vocabulary) -> Result<Self> {
        let mut settings = Self {
            given: Vec::new(),
            home: &node.place,
        };
        settings.gather(node, vocabulary)?;
        Ok(settings)
    }

    fn gather(&mut self, node: &'a Node, vocabulary: &Vocabulary) -> Result<()> {
        let entries = match &node.content {
            Content::Null => return Ok(()),
            Content::Map(entries) => entries,
            Content::List(items) if items.len() == 1 => return self.gather(&items[0], vocabulary),
            Content::List(_) => {
                return Err(Given(node).mistake("expected the settings of exactly one table"));
            }
            _ => return Err(Given(node).mistake("expected settings, as in \"name: value\"")),
        };
        self.home = &node.place;
        for (key, value) in entries {
            // dbt_project.yml marks settings with a plus.
            let name = Given(key).text()?.trim_start_matches('+');
            let mut passed_over = vocabulary
                .passed_over
                .iter()
                .flat_map(|group| group.split(' '));
            if vocabulary.known.contains(&name) {
                if self.get(name).is_some() {
                    return Err(Given(key).mistake("this setting is given twice"));
                }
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
            } else if !passed_over.any(|it| it == name) {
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

    pub fn get(&self, name: &str) -> Option<Given<'a>> {
        let found = self.given.iter().find(|(it, _)| *it == name);
        found.map(|(_, value)| *value)
    }

    pub fn required(&self, name: &str) -> Result<Given<'a>> {
        self.get(name).ok_or_else(|| {
            let mut place = self.home.clone();
            if !place.path.is_empty() {
                place.path.push('.');
            }
            place.path += name;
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
        let mut columns = Vec::new();
        for item in self.items() {
            let column = item.column()?;
            if !columns.contains(&column) && !except.contains(&column) {
                columns.push(column);
            }
        }
        Ok(columns)
    }

    /// One column or more.
    pub fn columns(self) -> Result<Vec<String>> {
        let columns = self.columns_except(&[])?;
        if columns.is_empty() {
            return Err(self.mistake("expected at least one column"));
        }
        Ok(columns)
    }
}
