//! The tree of a document.

use super::{Mistake, is_within};
use crate::data::error::Place;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Null,
    /// With its spelling, such as `True`.
    Bool(bool, String),
    /// Text, or a number as it was written.
    Text(String),
    List(Vec<Node>),
    /// Keys and values, in the order written.
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// The text of a scalar.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Bool(_, text) | Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A map's value for `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Content::Map(entries) = &self.content else {
            return None;
        };
        entries
            .iter()
            .find(|(name, _)| name.text() == Some(key))
            .map(|(_, value)| value)
    }

    /// As a list, of which a plain value is the only item.
    pub fn items(&self) -> &[Node] {
        match &self.content {
            Content::Null => &[],
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    fn children(&self) -> Vec<&Node> {
        match &self.content {
            Content::List(items) => items.iter().collect(),
            Content::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// The place of `path`, or of the nearest thing that would contain it.
    pub fn place_of(&self, path: &str) -> &Place {
        let child = self
            .children()
            .into_iter()
            .find(|child| is_within(path, &child.place.path));
        child.map_or(&self.place, |child| child.place_of(path))
    }

    /// A mistake in the setting at `path`, which need not have been written.
    pub(crate) fn mistake_at(&self, path: &str, message: impl Into<String>) -> Mistake {
        let place = Place {
            path: path.to_owned(),
            ..*self.place_of(path)
        };
        Mistake::new(&place, message)
    }

    /// Lays another map's keys over this one's. `layout` is merged, and any other key replaced.
    pub(crate) fn overlay(&mut self, other: Node) {
        let (Content::Map(entries), Content::Map(others)) = (&mut self.content, other.content)
        else {
            return;
        };
        for (key, value) in others {
            match entries
                .iter_mut()
                .find(|(name, _)| name.text() == key.text())
            {
                Some((_, old)) if key.text() == Some("layout") && !old.children().is_empty() => {
                    old.overlay(value)
                }
                Some((_, old)) => *old = value,
                None => entries.push((key, value)),
            }
        }
    }

    /// Cuts out the part at `path`, and says whether there was one.
    pub(super) fn remove(&mut self, path: &str) -> bool {
        let cut = |node: &mut Node| {
            is_within(path, &node.place.path) && node.place.path != path && node.remove(path)
        };
        match &mut self.content {
            Content::List(items) => {
                items.extract_if(.., |item| item.place.path == path).count() > 0
                    || items.iter_mut().any(cut)
            }
            Content::Map(entries) => {
                entries
                    .extract_if(.., |(key, _)| key.place.path == path)
                    .count()
                    > 0
                    || entries.iter_mut().map(|(_, value)| value).any(cut)
            }
            _ => false,
        }
    }
}
