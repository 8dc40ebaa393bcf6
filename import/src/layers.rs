//! A snapshot's settings as dbt hands them down: from the project file's outer folders to its inner ones, and
//! from there to the snapshot's own.

use super::settings::{Given, Result, Settings, Vocabulary, several};
use scd2_core::data::error::excerpt;
use scd2_core::spec::document::{Content, Mistake, Node};

/// Beside any of these, `name` is the project's.
const MARKS_OF_A_PROJECT: [&str; 3] = ["profile", "config-version", "model-paths"];
/// What a project or properties file has at its top, other than paths. None of it is a snapshot's own.
const SECTIONS: &str = "analyses anchors clean-targets config-version dbt-cloud dispatch exposures flags \
    functions groups macros metrics models on-run-end on-run-start profile query-comment \
    require-dbt-version restrict-access saved-queries saved_queries seeds semantic-models \
    semantic_models snapshots sources unit_tests vars";

pub(super) struct Merged<'a> {
    pub settings: Settings<'a>,
    /// A folder whose settings are among these, though nothing says that the snapshot is in it.
    pub assumed_folder: Option<&'a str>,
}

/// YAML, which may be a project file and a properties file in a row, and then has some keys twice.
pub(super) fn parse(text: &str) -> Result<Node> {
    Node::parse(text).or_else(|mistake| two_files(text, &mistake).ok_or(mistake))
}

fn two_files(text: &str, repeated: &Mistake) -> Option<Node> {
    if !matches!(repeated.place.path.as_str(), "snapshots" | "version") {
        return None;
    }
    let lines_above = repeated.place.line.saturating_sub(1) as usize;
    let (above, below) = text.split_at(
        text.split_inclusive('\n')
            .take(lines_above)
            .map(str::len)
            .sum(),
    );
    let mut first = Node::parse(above).ok()?;
    let second = Node::parse(&("\n".repeat(lines_above) + below)).ok()?;
    let has_folders = |file: &Node| file.get("snapshots").map(is_map);
    match (
        has_folders(&first)? != has_folders(&second)?,
        &mut first.content,
        second.content,
    ) {
        (true, Content::Map(entries), Content::Map(more)) => entries.extend(more),
        _ => return None,
    }
    Some(first)
}

fn is_map(node: &Node) -> bool {
    matches!(node.content, Content::Map(_))
}

fn name_of(node: &Node) -> Option<&str> {
    node.get("name").and_then(Node::text)
}

pub(super) fn read<'a>(root: &'a Node, vocabulary: &Vocabulary) -> Result<Merged<'a>> {
    let Content::Map(entries) = &root.content else {
        let settings = Settings::read(root, vocabulary)?;
        return Ok(Merged {
            settings,
            assumed_folder: None,
        });
    };
    let sections = entries
        .iter()
        .filter(|(key, _)| key.text() == Some("snapshots"))
        .map(|(_, it)| it);
    let folders = sections.clone().find(|it| is_map(it));
    let listed = sections
        .clone()
        .find(|it| !is_map(it) && !it.items().is_empty());
    let is_projects = |name: &&str| {
        MARKS_OF_A_PROJECT.iter().any(|it| root.get(it).is_some())
            || folders.is_some_and(|it| it.get(name).is_some())
    };
    let name = name_of(root).filter(|it| !is_projects(it));
    let entry = listed.map(|it| entry_of(it, name)).transpose()?;

    let mut merged = Merged {
        settings: Settings::none(&root.place),
        assumed_folder: None,
    };
    let name = name.or(entry.and_then(name_of));
    if let Some(way) = folders
        .map(|it| way_to(it, name, vocabulary))
        .transpose()?
        .flatten()
    {
        // The outer two layers, the section and the project, hold every snapshot.
        let is_assumed = way.layers.len() > 2 && name.is_some_and(|it| it != way.folder);
        merged.assumed_folder = is_assumed.then_some(way.folder);
        for layer in way.layers.into_iter().rev() {
            merged.settings.overlay(own(layer, vocabulary)?.0);
        }
    }
    if let Some(entry) = entry {
        merged.settings.overlay(Settings::read(entry, vocabulary)?);
    }
    let mut inner = Settings::none(&root.place);
    inner.take(
        entries
            .iter()
            .filter(|(key, _)| !key.text().is_some_and(is_section)),
        vocabulary,
    )?;
    merged.settings.overlay(inner);
    Ok(merged)
}

fn is_section(key: &str) -> bool {
    key.ends_with("-paths") || key.ends_with("-path") || SECTIONS.split(' ').any(|it| it == key)
}

/// The entry with this name in a properties file, or with no name its only one.
fn entry_of<'a>(listed: &'a Node, name: Option<&str>) -> Result<&'a Node> {
    match (name, listed.items()) {
        (Some(name), entries) => {
            (entries.iter().find(|it| name_of(it) == Some(name))).ok_or_else(|| {
                Given(listed).mistake(&format!(
                    "none of these is named \"{}\", so dbt gives it none of their settings",
                    excerpt(name)
                ))
            })
        }
        (None, [only]) => Ok(only),
        // Reading it refuses it, with their names.
        (None, _) => Ok(listed),
    }
}

fn way_to<'a>(
    section: &'a Node,
    name: Option<&str>,
    vocabulary: &Vocabulary,
) -> Result<Option<Way<'a>>> {
    let mut ways = ways(("snapshots", section), vocabulary)?;
    if ways.iter().any(|way| Some(way.folder) == name) {
        ways.retain(|way| Some(way.folder) == name);
    }
    if ways.len() > 1 {
        return Err(several(&section.place, ways.iter().map(|way| way.folder)));
    }
    Ok(ways.pop())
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
