//! A snapshot's settings as dbt hands them down: from the project file's outer folders to its inner ones, and
//! from there to the snapshot's own.

use super::settings::{Given, Result, Settings, Vocabulary, several};
use crate::spec::document::{Content, Node};

/// What a project file has at its top besides `snapshots`, of which nothing bears on them.
const MARKS_OF_A_PROJECT: [&str; 5] =
    ["profile", "config-version", "model-paths", "models", "vars"];

pub(super) fn read<'a>(root: &'a Node, vocabulary: &Vocabulary) -> Result<Settings<'a>> {
    let (Content::Map(entries), Some(section)) = (&root.content, root.get("snapshots")) else {
        return Settings::read(root, vocabulary);
    };
    let is_project = MARKS_OF_A_PROJECT.iter().any(|it| root.get(it).is_some());
    let name = root
        .get("name")
        .and_then(Node::text)
        .filter(|_| !is_project);
    let is_named = |entry: &&Node| name.is_some() && entry.get("name").and_then(Node::text) == name;
    let mut settings = match &section.content {
        Content::Map(_) => {
            let mut ways = ways(("snapshots", section), vocabulary)?;
            if ways.iter().any(|way| Some(way.folder) == name) {
                ways.retain(|way| Some(way.folder) == name);
            }
            if ways.len() > 1 {
                return Err(several(&section.place, ways.iter().map(|way| way.folder)));
            }
            let mut settings = Settings::none(&section.place);
            for layer in ways.into_iter().flat_map(|way| way.layers).rev() {
                settings.overlay(own(layer, vocabulary)?.0);
            }
            settings
        }
        _ => Settings::read(
            section.items().iter().find(is_named).unwrap_or(section),
            vocabulary,
        )?,
    };
    let is_snapshots_own = |(key, _): &&(Node, Node)| match key.text() {
        Some("snapshots") => false,
        name => !is_project || name.is_some_and(|it| vocabulary.known.contains(&it)),
    };
    let mut inner = Settings::none(&root.place);
    inner.take(entries.iter().filter(is_snapshots_own), vocabulary)?;
    settings.overlay(inner);
    Ok(settings)
}

/// A folder that has settings and none below it, with its own map and then those around that.
struct Way<'a> {
    folder: &'a str,
    layers: Vec<&'a Node>,
}

type Folder<'a> = (&'a str, &'a Node);

fn ways<'a>((folder, node): Folder<'a>, vocabulary: &Vocabulary) -> Result<Vec<Way<'a>>> {
    let (settings, folders) = own(node, vocabulary)?;
    let mut all = Vec::new();
    for inner in folders {
        all.extend(ways(inner, vocabulary)?);
    }
    if all.is_empty() && !settings.is_empty() {
        let layers = Vec::new();
        all.push(Way { folder, layers });
    }
    all.iter_mut().for_each(|way| way.layers.push(node));
    Ok(all)
}

/// A folder's settings, and the folders in it.
fn own<'a>(node: &'a Node, vocabulary: &Vocabulary) -> Result<(Settings<'a>, Vec<Folder<'a>>)> {
    let (mut settings, mut folders) = (Settings::none(&node.place), Vec::new());
    let Content::Map(entries) = &node.content else {
        return Ok((settings, folders));
    };
    for entry @ (key, value) in entries {
        let name = Given(key).text()?;
        let is_setting = vocabulary.known.contains(&name) || vocabulary.passes_over(name);
        let is_folder = match &value.content {
            // A folder may have a setting's name, but no setting's value has marked keys.
            Content::Map(inner) => !is_setting || inner.iter().any(|(key, _)| is_marked(key)),
            content => !is_setting && *content == Content::Null,
        };
        if is_folder && !is_marked(key) && name != "grants" {
            folders.push((name, value));
        } else {
            settings.take([entry], vocabulary)?;
        }
    }
    Ok((settings, folders))
}

fn is_marked(key: &Node) -> bool {
    key.text().is_some_and(|it| it.starts_with('+'))
}
