//! A Markdown page, as far as the tests look at it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};

use crate::support::root;

pub struct Page {
    /// From the root of the checkout.
    pub path: String,
    pub text: String,
}

/// A fenced block of code.
pub struct Block<'a> {
    pub language: String,
    pub content: &'a str,
    /// Where the content is in the page.
    pub inner: Range<usize>,
    /// The same, with the fences.
    pub outer: Range<usize>,
}

impl Page {
    pub fn read(path: &str) -> Page {
        let text = std::fs::read_to_string(root().join(path));
        Page {
            text: text.unwrap_or_else(|error| panic!("cannot read {path}: {error}")),
            path: path.to_owned(),
        }
    }

    /// The README, the pages under `docs/`, and the recipe whose SQL runs as theirs does.
    pub fn manual() -> Vec<Page> {
        let mut paths: Vec<String> = std::fs::read_dir(root().join("docs"))
            .unwrap()
            .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()))
            .filter(|path| path.ends_with(".md"))
            .chain(["README.md", "examples/debezium.md"].map(str::to_owned))
            .collect();
        paths.sort();
        paths.iter().map(|path| Page::read(path)).collect()
    }

    fn events(&self) -> OffsetIter<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES).into_offset_iter()
    }

    /// A position as `path:line`.
    pub fn place(&self, offset: usize) -> String {
        let line = self.text[..offset].matches('\n').count() + 1;
        format!("{}:{line}", self.path)
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let block = |(event, outer): (Event<'_>, Range<usize>)| {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else {
                return None;
            };
            let fenced = self.text[outer.clone()].trim_end();
            let inner = outer.start + fenced.find('\n')? + 1..outer.start + fenced.rfind('\n')? + 1;
            Some(Block {
                language: language.to_string(),
                content: &self.text[inner.clone()],
                inner,
                outer,
            })
        };
        self.events().filter_map(block).collect()
    }

    /// Where each link or image leads, and where it is.
    pub fn links(&self) -> Vec<(String, usize)> {
        let link = |(event, range): (Event<'_>, Range<usize>)| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some((dest_url.into_string(), range.start))
            }
            _ => None,
        };
        self.events().filter_map(link).collect()
    }

    pub fn headings(&self) -> Vec<String> {
        let (mut events, mut headings) = (self.events(), Vec::new());
        while let Some((event, _)) = events.next() {
            if let Event::Start(Tag::Heading { level, .. }) = event {
                headings.push(text_until(TagEnd::Heading(level), &mut events));
            }
        }
        headings
    }

    pub fn code_spans(&self) -> Vec<String> {
        let span = |(event, _)| match event {
            Event::Code(code) => Some(code.into_string()),
            _ => None,
        };
        self.events().filter_map(span).collect()
    }

    /// The rows, as plain text, of the tables whose first column has this title.
    pub fn rows(&self, title: &str) -> Vec<Vec<String>> {
        let (mut rows, mut cells) = (Vec::new(), Vec::new());
        let (mut events, mut is_wanted) = (self.events(), false);
        while let Some((event, _)) = events.next() {
            match event {
                Event::Start(Tag::TableHead | Tag::TableRow) => cells.clear(),
                Event::Start(Tag::TableCell) => {
                    cells.push(text_until(TagEnd::TableCell, &mut events))
                }
                Event::End(TagEnd::TableHead) => is_wanted = cells[0] == title,
                Event::End(TagEnd::TableRow) if is_wanted => rows.push(cells.clone()),
                _ => {}
            }
        }
        rows
    }
}

fn text_until(end: TagEnd, events: &mut OffsetIter<'_>) -> String {
    let inside = events.take_while(|(event, _)| *event != Event::End(end));
    let text = |(event, _)| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    };
    inside.filter_map(text).collect()
}
