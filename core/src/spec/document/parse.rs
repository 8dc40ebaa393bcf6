//! The YAML parser's events, gathered into a tree within stated limits.

use std::collections::HashSet;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput};

use super::{Content, Mistake, Node};
use crate::data::error::{Place, excerpt};

pub const MAX_BYTES: usize = 256 * 1024;
pub const MAX_DEPTH: usize = 16;
/// Counted after aliases are expanded.
const MAX_NODES: usize = 20_000;

const STRAY_COLON: &str = "a key cannot start here: give each its own line, indented like its \
    neighbours, or put them in braces, as in {a: 1, b: 2}";

type Result<T> = std::result::Result<T, Mistake>;

impl Node {
    pub fn parse(text: &str) -> Result<Self> {
        let start = Place {
            path: String::new(),
            line: 1,
            column: 1,
        };
        if text.len() > MAX_BYTES {
            return Err(too_large(&start));
        }
        let text = text.trim_start_matches('\u{feff}');
        // A first line that follows `$$`, or starts a selection, lacks the margin of the others.
        Self::parse_dedented(text, 0, &start)
            .or_else(|mistake| Self::parse_dedented(text, 1, &start).map_err(|_| mistake))
    }

    fn parse_dedented(text: &str, flush_lines: usize, start: &Place) -> Result<Self> {
        let (text, margin) = dedent(text, flush_lines);
        let mut builder = Builder {
            parser: Parser::new_from_str(&text),
            margin,
            events: Vec::new(),
            anchors: Vec::new(),
            nodes: 0,
            bytes: 0,
        };
        builder.read_events().map_err(|it| explained(it, &text))?;
        let mut next = 0;
        let root = builder.node(&mut next, "", 0)?;
        while let Some(other) = builder.node(&mut next, "", 0)? {
            if other.content != Content::Null {
                let message = "a second YAML document starts here, and only one is read";
                return Err(Mistake::new(&other.place, message));
            }
        }
        Ok(root.unwrap_or(Node {
            place: start.clone(),
            content: Content::Null,
        }))
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    margin: usize,
    /// Kept, so that an alias can read its anchor's events again.
    events: Vec<(Event<'a>, Marker)>,
    /// Each anchor's position in `events`, by its id.
    anchors: Vec<usize>,
    nodes: usize,
    bytes: usize,
}

impl Builder<'_> {
    fn read_events(&mut self) -> Result<()> {
        while let Some(next) = self.parser.next_event() {
            let (event, span) = next.map_err(|error| {
                let place = self.place(error.marker(), "");
                match error.kind() {
                    ErrorKind::RecursionLimitExceeded => too_large(&place),
                    ErrorKind::MappingValueNotAllowed => Mistake::new(&place, STRAY_COLON),
                    kind => Mistake::new(&place, kind.to_string()),
                }
            })?;
            if let Some(id) = event.anchor_id() {
                self.anchors.resize(self.anchors.len().max(id + 1), 0);
                self.anchors[id] = self.events.len();
            }
            if event.is_node()
                || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
            {
                self.events.push((event, span.start));
            }
        }
        Ok(())
    }

    /// Reads the node at event `next`, or the end of its list or map, and moves past it.
    fn node(&mut self, next: &mut usize, path: &str, depth: usize) -> Result<Option<Node>> {
        let Some((event, at)) = self.events.get(*next) else {
            return Ok(None);
        };
        *next += 1;
        if !event.is_node() {
            return Ok(None);
        }
        let place = self.place(at, path);
        self.nodes += 1;
        self.bytes += path.len() + event.scalar().map_or(0, |(text, _)| text.len());
        let opens = matches!(
            event,
            Event::SequenceStart { .. } | Event::MappingStart { .. }
        );
        if self.nodes > MAX_NODES || self.bytes > 8 * MAX_BYTES || (opens && depth == MAX_DEPTH) {
            return Err(too_large(&place));
        }
        let content = match event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                let is_text = tag
                    .as_ref()
                    .is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                if let Some(message) = typography(value).filter(|_| is_plain) {
                    return Err(Mistake::new(&place, message));
                }
                if is_plain && !is_text {
                    unquoted(value)
                } else {
                    Content::Text(value.to_string())
                }
            }
            Event::Alias { anchor_id, .. } => {
                let mut anchor = self.anchors.get(*anchor_id).copied().unwrap_or(usize::MAX);
                let aliased = self.node(&mut anchor, path, depth)?;
                aliased.map_or(Content::Null, |node| node.content)
            }
            Event::SequenceStart { .. } => Content::List(self.items(next, path, depth + 1)?),
            _ => Content::Map(self.entries(next, path, depth + 1)?),
        };
        Ok(Some(Node { place, content }))
    }

    fn items(&mut self, next: &mut usize, path: &str, depth: usize) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        while let Some(item) = self.node(next, &format!("{path}[{}]", items.len()), depth)? {
            items.push(item);
        }
        Ok(items)
    }

    fn entries(&mut self, next: &mut usize, path: &str, depth: usize) -> Result<Vec<(Node, Node)>> {
        let (mut entries, mut merged, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        while let Some(mut key) = self.node(next, "", depth)? {
            let name = key.text().unwrap_or("?").to_owned();
            if name == "<<" {
                merged.extend(self.merged(next, path, depth)?);
                continue;
            }
            let separator = if path.is_empty() { "" } else { "." };
            key.place.path = format!("{path}{separator}{name}");
            if !names.insert(name.clone().into_bytes()) {
                let message = format!("duplicate key \"{}\"", excerpt(&name));
                return Err(Mistake::new(&key.place, message));
            }
            let value = self.node(next, &key.place.path, depth)?;
            entries.extend(value.map(|value| (key, value)));
        }
        merged.retain(|(key, _)| names.insert(key.text().unwrap_or("?").into()));
        entries.append(&mut merged);
        Ok(entries)
    }

    /// The entries that a `<<` key brings in, from one map or a list of them.
    fn merged(&mut self, next: &mut usize, path: &str, depth: usize) -> Result<Vec<(Node, Node)>> {
        let is_list = matches!(
            self.events.get(*next),
            Some((Event::SequenceStart { .. }, _))
        );
        *next += usize::from(is_list);
        let mut entries = Vec::new();
        while let Some(node) = self.node(next, path, depth)? {
            let Content::Map(more) = node.content else {
                return Err(Mistake::new(
                    &node.place,
                    "<< takes a map, or a list of maps",
                ));
            };
            entries.extend(more);
            if !is_list {
                break;
            }
        }
        Ok(entries)
    }

    fn place(&self, at: &Marker, path: &str) -> Place {
        Place {
            path: path.to_owned(),
            line: at.line().max(1) as u64,
            column: (at.col() + 1 + self.margin) as u64,
        }
    }
}

/// What a scalar with no quotes and no tag stands for.
fn unquoted(text: &str) -> Content {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    if is("") || is("~") || is("null") {
        Content::Null
    } else if is("true") || is("false") {
        Content::Bool(is("true"), text.to_owned())
    } else {
        Content::Text(text.to_owned())
    }
}

/// What word processors and web pages slip into text, and YAML would keep as part of a value.
fn typography(plain: &str) -> Option<&'static str> {
    if plain.starts_with(['‘', '’', '“', '”', '„']) {
        Some("this is a typographic quote; use ' or \"")
    } else if plain.contains(['\u{a0}', '\u{200b}']) {
        Some("there is a no-break or zero-width space here; retype it, or put the value in quotes")
    } else {
        None
    }
}

/// A syntax error, put down to typography if its line or the one before has any.
fn explained(mistake: Mistake, text: &str) -> Mistake {
    let line = mistake.place.line;
    let mut near = (1..)
        .zip(text.lines())
        .filter(|(at, _)| (line - 1..=line).contains(at));
    let cause =
        near.find_map(|(line, text)| Some((line, typography(text.trim_start_matches(' '))?)));
    match cause.filter(|_| !mistake.too_large) {
        Some((line, message)) => Mistake::new(
            &Place {
                line,
                ..mistake.place
            },
            message,
        ),
        None => mistake,
    }
}

fn too_large(place: &Place) -> Mistake {
    let message = format!(
        "past the limits of {MAX_BYTES} bytes, {MAX_DEPTH} levels and {MAX_NODES} values, aliases expanded"
    );
    Mistake {
        too_large: true,
        ..Mistake::new(
            &Place {
                path: String::new(),
                ..*place
            },
            message,
        )
    }
}

/// Text without the margin that all its lines share, which in a SQL script is often tabs; and its width.
/// The first `flush_lines` do not count, and Markdown's fences are blanked.
fn dedent(text: &str, flush_lines: usize) -> (String, usize) {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let lines = text
        .lines()
        .map(|line| if is_fence(line) { "" } else { line });
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines
        .clone()
        .filter(|line| !line.trim().is_empty())
        .skip(flush_lines)
        .map(indent)
        .min()
        .unwrap_or(0);
    let lines: Vec<_> = lines
        .map(|line| &line[indent(line).min(margin)..])
        .collect();
    (lines.join("\n"), margin)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_at<'a>(root: &'a Node, keys: &[&str]) -> Option<&'a str> {
        keys.iter()
            .try_fold(root, |node, key| node.get(key))?
            .text()
    }

    #[test]
    fn scalars_keep_their_spelling() {
        let root =
            Node::parse("{a: 007, b: True, c: 'null', d: ~, e: no, f: !!str null, g: }").unwrap();
        let texts =
            ["a", "b", "c", "d", "e", "f", "g"].map(|key| text_at(&root, &[key]).unwrap_or("-"));
        assert_eq!(texts, ["007", "True", "null", "-", "no", "null", "-"]);
    }

    #[test]
    fn aliases_and_merges_take_the_path_where_they_are_used() {
        let text =
            "a: &a {x: 1, y: 2}\nb: *a\nc: {y: 3, <<: [*a, {x: 4, z: 5}]}\nd: {<<: *a, x: 6}";
        let root = Node::parse(text).unwrap();
        let paths = [
            ["b", "x"],
            ["c", "x"],
            ["c", "y"],
            ["c", "z"],
            ["d", "x"],
            ["d", "y"],
        ];
        assert_eq!(
            paths.map(|keys| text_at(&root, &keys).unwrap()),
            ["1", "1", "3", "5", "6", "2"]
        );
        assert_eq!(root.place_of("c.x").path, "c.x");
        assert_eq!(root.place_of("b").line, 2);
    }

    #[test]
    fn pasted_text_may_have_fences_or_a_flush_first_line() {
        for text in [
            "```yaml\n  a: 1\n  b: {c: 2}\n```",
            "a: 1\n    b:\n      c: 2",
            " a: 1\r\n\t\tb: {c: 2}",
        ] {
            let root = Node::parse(text).unwrap();
            assert_eq!(text_at(&root, &["a"]), Some("1"));
            assert_eq!(text_at(&root, &["b", "c"]), Some("2"));
        }
    }

    #[test]
    fn typography_needs_quotes() {
        let mistake = Node::parse("a:\u{a0}1\nb: 2").unwrap_err();
        assert!(
            mistake
                .with_line()
                .starts_with("line 1: there is a no-break")
        );
        for value in ["“Y”", "‘Y’", "Y\u{a0}", "\u{200b}Y"] {
            let mistake = Node::parse(&format!("a: 1\nb: {value}")).unwrap_err();
            assert_eq!((mistake.place.line, &*mistake.place.path), (2, "b"));
            let root = Node::parse(&format!("b: '{value}'")).unwrap();
            assert_eq!(text_at(&root, &["b"]), Some(value));
        }
    }

    #[test]
    fn keys_that_share_a_line_are_told_to_use_braces() {
        let mistake = Node::parse("key: id, input: changes").unwrap_err();
        assert!(mistake.message.contains("in braces"), "{mistake:?}");
    }

    #[test]
    fn a_mistake_has_its_line() {
        for text in [
            "a: 1\na: 2",
            "a: 1\nb: *c",
            "a: 1\n--- b",
            "a: 1\n<<: b",
            "a: 1\nb: ]",
        ] {
            let mistake = Node::parse(text).unwrap_err();
            assert_eq!(
                (mistake.place.line, mistake.too_large),
                (2, false),
                "{text}"
            );
        }
        assert!(Node::parse("---\na: 1\n---\n").is_ok());
    }

    #[test]
    fn the_limits_hold_after_aliases_are_expanded() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(Node::parse(&nested(MAX_DEPTH)).is_ok());
        let doubling = (1..15).map(|n| format!("- &a{n} [*a{0}, *a{0}]\n", n - 1));
        for text in [
            nested(MAX_DEPTH + 1),
            nested(1000),
            "&a [*a]".to_owned(),
            "&a {<<: *a}".to_owned(),
            format!("- &a0 x\n{}", doubling.collect::<String>()),
            format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(100)),
        ] {
            assert!(
                Node::parse(&text).unwrap_err().too_large,
                "{}",
                excerpt(&text)
            );
        }
    }
}
