//! A followed table's spec: what the user may write, and what each load is given.
//!
//! The user's keeps the names that it was written with, whatever the table's columns are called later.

use scd2_core::data::error::nearest;
use scd2_core::spec::document::{self, Content, Mistake, Node, yaml};
use scd2_core::spec::{Input, Missing, NewColumns, Others};
use scd2_core::{Code, Error, Result, Spec};

use super::migration::is_alike;
use super::record::{Column, Table};
use crate::source::Description;

const ROLES: [&str; 6] = [
    "track",
    "overwrite",
    "overwrite_current",
    "untracked",
    "fixed",
    "ignore",
];
const OTHER_KEYS: [&str; 13] = [
    "key",
    "input",
    "others",
    "previous",
    "latest",
    "missing",
    "deleted",
    "new_columns",
    "parent",
    "keep_revisions",
    "time_zone",
    "readers",
    "layout",
];

/// For each of a follower's loads. What the source did is never too much, and cannot be taken back.
pub const OVERRIDES: &str = "{max_missing_fraction: 1, undo_loads: 0}";

/// Every mistake that can be found without the table.
pub fn spec_mistakes(text: &str) -> Vec<Mistake> {
    let root = match Node::parse(text) {
        Ok(root) => root,
        Err(mistake) => return vec![mistake],
    };
    let mut mistakes = Spec::mistakes(text);
    // The table has one of its own.
    mistakes.retain(|it| it.place.path != "key" || root.get("key").is_some());
    let (Some(spec), Content::Map(entries), []) = (
        document::read::<Spec>(&root).0,
        &root.content,
        &mistakes[..],
    ) else {
        return mistakes;
    };
    let layout = &spec.layout;
    let has_run_id = [
        &layout.first_run_id,
        &layout.last_run_id,
        &layout.expired_run_id,
    ]
    .iter()
    .any(|it| it.is_asked());
    for (key, _) in entries {
        let name = key.text().unwrap_or_default();
        let cause = match name {
            "input" if spec.input != Input::Snapshot => {
                "leave input out: a follower has its own".to_owned()
            }
            "missing" if spec.missing == Missing::Keep => {
                "a row that is deleted must end its key: write close or tombstone".to_owned()
            }
            "new_columns" if matches!(spec.new_columns, NewColumns::Fill | NewColumns::Error) => {
                "a follower takes new columns as they come: write add or ignore".to_owned()
            }
            "keep_revisions" if spec.keep_revisions().outlasts_undo() => {
                "a follower keeps no revisions: its versions have every state".to_owned()
            }
            "layout" if has_run_id => "a follower has no run_id to record".to_owned(),
            _ if ROLES.contains(&name) || OTHER_KEYS.contains(&name) => continue,
            _ => format!("{name} does not apply to a table that is followed"),
        };
        mistakes.push(Mistake::new(&key.place, cause));
    }
    mistakes
}

/// How a setting names columns.
enum Naming {
    List,
    /// It needs every one of them, so it goes if one does.
    Needed,
}

/// The nodes in a setting that name the source's columns.
fn names_in<'a>(key: &str, value: &'a mut Node) -> Option<(&'a mut Node, Naming)> {
    let inner = match key {
        _ if ROLES.contains(&key) => return Some((value, Naming::List)),
        "deleted" if matches!(value.content, Content::Text(_)) => {
            return Some((value, Naming::Needed));
        }
        "deleted" => "column",
        "parent" => "key",
        _ => return None,
    };
    let Content::Map(entries) = &mut value.content else {
        return None;
    };
    let entry = entries.iter_mut().find(|it| it.0.text() == Some(inner))?;
    Some((&mut entry.1, Naming::Needed))
}

fn texts(node: &Node) -> impl Iterator<Item = &str> {
    node.items().iter().filter_map(Node::text)
}

fn set_texts(node: &mut Node, texts: Vec<String>) {
    let item = |text| Node {
        place: node.place.clone(),
        content: Content::Text(text),
    };
    let mut items = Vec::from_iter(texts.into_iter().map(item));
    node.content = match items.len() {
        1 => items.remove(0).content,
        _ => Content::List(items),
    };
}

impl Table {
    /// [`spec_mistakes`] has been over it.
    fn written(&self) -> Option<Node> {
        Node::parse(self.spec.as_deref()?).ok()
    }

    fn read_spec(&self) -> Spec {
        self.written()
            .and_then(|it| document::read(&it).0)
            .unwrap_or_default()
    }

    pub(super) fn key_of_spec(&self) -> Vec<String> {
        self.read_spec().key
    }

    /// The columns that a name in the spec stands for: the one that has it, and those that had it, unless the spec
    /// has their new names too. So a rename never brings an ignored column in.
    fn columns_called(&self, name: &str, all_names: &[&str]) -> Vec<String> {
        let has_exact = self.columns.iter().any(|it| it.name == name);
        let has_it = self
            .columns
            .iter()
            .filter(|it| it.name == name || (!has_exact && is_alike(&it.name, name)));
        let had_it = self.columns.iter().filter(|column| {
            column.former_names.iter().any(|it| is_alike(it, name))
                && !all_names.iter().any(|it| is_alike(it, &column.name))
        });
        has_it.chain(had_it).map(|it| it.name.clone()).collect()
    }

    /// The spec for a load of its present columns. `renamed` has new and old names.
    pub fn load_spec(&self, renamed: &[(String, String)]) -> String {
        let root = self.written();
        let listed = Vec::from_iter(
            ROLES
                .iter()
                .filter_map(|it| root.as_ref()?.get(it))
                .flat_map(texts),
        );
        let first = |name: &str| self.columns_called(name, &[]).into_iter().next();
        let mut entries = match root.clone().map(|it| it.content) {
            Some(Content::Map(entries)) => entries,
            _ => Vec::new(),
        };
        let mut ignored = self.dropped.clone();
        entries.retain_mut(|(key, value)| {
            let key = key.text().unwrap_or_default();
            if let ("previous" | "latest", Content::Map(pairs)) = (key, &mut value.content) {
                pairs.retain_mut(|(_, of)| {
                    of.text()
                        .and_then(first)
                        .map(|it| set_texts(of, vec![it]))
                        .is_some()
                });
            }
            let names = match names_in(key, value) {
                None => return key != "key",
                Some((node, Naming::Needed)) => texts(node)
                    .map(first)
                    .collect::<Option<Vec<_>>>()
                    .zip(Some(node)),
                Some((node, Naming::List)) => {
                    let mut names =
                        Vec::from_iter(texts(node).flat_map(|it| self.columns_called(it, &listed)));
                    names.retain(|it| !self.key_names().contains(it));
                    Some((names, node))
                }
            };
            match names {
                Some((names, _)) if key == "ignore" => ignored.extend(names),
                Some((names, node)) => set_texts(node, names),
                None => return false,
            }
            key != "ignore"
        });
        let mut own = yaml::Block::default();
        own.set("key", &yaml::list(&self.key_names()));
        if root.as_ref().is_none_or(|it| it.get("missing").is_none()) {
            own.set("missing", "close");
        }
        if !ignored.is_empty() {
            own.set("ignore", &yaml::list(&ignored));
        }
        if !renamed.is_empty() {
            let pairs = renamed
                .iter()
                .map(|(new, old)| format!("{}: {}", yaml::text(new), yaml::text(old)));
            own.set(
                "renamed",
                &format!("{{{}}}", Vec::from_iter(pairs).join(", ")),
            );
        }
        let rest = root.map(|it| {
            Node {
                content: Content::Map(entries),
                ..it
            }
            .to_yaml()
        });
        own.into_text() + &rest.unwrap_or_default()
    }

    /// A column that seems new may be an ignored one under another name, unless the catalog vouches for it. So if an
    /// ignored one has gone, the spec's name for that stands for it too.
    pub fn keep_ignoring(&self, now: &mut [Column], is_vouched_for: impl Fn(&Column) -> bool) {
        let mut gone = self.read_spec().ignore;
        gone.retain(|name| {
            let called = self.columns_called(name, &[]);
            let mut columns = self.columns.iter().filter(|it| called.contains(&it.name));
            columns.any(|old| now.iter().all(|it| it.number != old.number))
        });
        for column in now {
            if !is_vouched_for(column) && self.columns.iter().all(|it| it.number != column.number) {
                column.former_names.clone_from(&gone);
            }
        }
    }

    /// Fails if the spec names a column that the table has never had. [`Table::load_spec`] would pass over it.
    pub fn require_known_names(&self, now: Option<&Description>, stored: &[String]) -> Result<()> {
        let spec = self.read_spec();
        let past = self
            .columns
            .iter()
            .flat_map(|it| it.former_names.iter().chain([&it.name]));
        let present = now
            .iter()
            .flat_map(|it| &it.columns)
            .filter(|it| !it.is_dropped)
            .map(|it| &it.name);
        let known = Vec::from_iter(
            present
                .chain(past)
                .chain(&self.former_names)
                .chain(stored)
                .map(String::as_str),
        );
        let Some(name) = (spec.source_columns().into_iter())
            .find(|name| !known.iter().any(|it| is_alike(it, name)))
        else {
            return Ok(());
        };
        let error = Error::new(
            Code::UnknownColumn,
            format!("the spec names column \"{name}\", which does not exist"),
        );
        let hint = nearest(name, known).map(|it| format!("Did you mean \"{it}\"?"));
        Err(hint.into_iter().fold(error, Error::hint))
    }

    /// A large value that a change leaves out is taken from the key's open version. That lacks an untracked column's
    /// latest value, and a row that is marked as deleted has no such version.
    pub(super) fn require_whole_changes(&self, now: &Description) -> Result<()> {
        let spec = self.read_spec();
        let is_listed = |name: &String| spec.untracked.iter().any(|it| is_alike(it, name));
        let is_untracked = |number, name| {
            let known = self.columns.iter().filter(|it| it.number == number);
            is_listed(name)
                || known
                    .flat_map(|it| it.former_names.iter().chain([&it.name]))
                    .any(is_listed)
        };
        let large = Vec::from_iter(now.sent_columns().filter(|it| it.can_be_large));
        let instead = "Use overwrite_current or ignore";
        let (what, instead) = match large.iter().find(|it| is_untracked(it.number, &it.name)) {
            _ if now.parts.iter().all(|it| it.is_full) => return Ok(()),
            Some(column) => (format!("the untracked column \"{}\"", column.name), instead),
            None if spec.others == Some(Others::Untracked) => {
                ("a column under others: untracked".to_owned(), instead)
            }
            None if spec.deleted.given().is_some() && !large.is_empty() => (
                "a row that was marked as deleted".to_owned(),
                "Leave deleted out",
            ),
            None => return Ok(()),
        };
        let message = format!(
            "{} could leave a large value of {what} out of a change",
            now.name
        );
        Err(Error::new(Code::CannotFollow, message).hint(format!(
            "{instead}, or give the table REPLICA IDENTITY FULL."
        )))
    }
}
