//! From a spec's text to a spec, or to all its mistakes.

use super::document::{self, Mistake, Node};
use super::validate::{self, Contradiction};
use super::{Spec, Written};
use crate::{Code, Result};

impl Spec {
    /// Reads YAML or JSON. Fails with every mistake in it.
    ///
    /// ```
    /// let error = scd2_core::Spec::parse("key: id\ntrak: city").unwrap_err();
    /// assert!(error.message.contains("did you mean \"track\"? (line 2)"));
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, None)
    }

    /// Reads a spec, with the keys of `overrides` in place of its own.
    ///
    /// ```
    /// let spec = scd2_core::Spec::parse_with("{key: id, undo_loads: 3}", Some("undo_loads: 0"))?;
    /// assert_eq!(spec.undo_loads(), 0);
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn parse_with(text: &str, overrides: Option<&str>) -> Result<Self> {
        let refuse =
            |what, mistakes: Vec<Mistake>| document::refusal(Code::InvalidSpec, what, &mistakes);
        let mut root = Node::parse(text).map_err(|mistake| refuse("spec", vec![mistake]))?;
        let spec = Self::read(root.clone()).map_err(|mistakes| refuse("spec", mistakes))?;
        let Some(overrides) = overrides else {
            return Ok(spec);
        };
        let overrides =
            Node::parse(overrides).map_err(|mistake| refuse("override", vec![mistake]))?;
        let (_, mistakes) = document::read::<Self>(&overrides);
        if !mistakes.is_empty() {
            return Err(refuse("override", mistakes));
        }
        root.overlay(overrides);
        Self::read(root).map_err(|mistakes| refuse("override", mistakes))
    }

    /// Every mistake that can be found without the source's columns.
    ///
    /// ```
    /// let mistakes = scd2_core::Spec::mistakes("key: id\nmissing: closed");
    /// assert_eq!(mistakes[0].place.line, 2);
    /// ```
    pub fn mistakes(text: &str) -> Vec<Mistake> {
        let read = Node::parse(text)
            .map_err(|mistake| vec![mistake])
            .and_then(Self::read);
        read.err().unwrap_or_default()
    }

    fn read(root: Node) -> std::result::Result<Self, Vec<Mistake>> {
        let (spec, mut mistakes) = document::read::<Self>(&root);
        let Some(mut spec) = spec else {
            return Err(mistakes);
        };
        // Rules would only echo a misspelt input.
        if !mistakes.iter().any(|mistake| mistake.place.path == "input") {
            for Contradiction { path, message } in validate::contradictions(&spec) {
                if !mistakes
                    .iter()
                    .any(|mistake| document::is_within(&mistake.place.path, &path))
                {
                    mistakes.push(root.mistake_at(&path, message));
                }
            }
        }
        spec.written = Written(Some(root));
        if mistakes.is_empty() {
            Ok(spec)
        } else {
            Err(mistakes)
        }
    }
}
