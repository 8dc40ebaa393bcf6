//! A template, cut into its tags and the text between them.

use minijinja::machinery::{Token, tokenize};

use crate::settings::typographic_quote;
use scd2_core::data::error::Place;
use scd2_core::spec::document::{MAX_DEPTH, Mistake};

/// The parser recurses for each of these, and sets itself no limit.
const MAX_OPERATORS: usize = 500;

/// `{{ ... }}`, `{% ... %}`, or text.
pub struct Tag<'a> {
    pub source: &'a str,
    /// Where it starts in the template.
    pub offset: usize,
    pub place: Place,
    pub tokens: Vec<Token<'a>>,
}

/// The tags up to the first that cannot be read, which comes last and as far as it goes, and what is wrong with that.
pub fn split(text: &str) -> (Vec<Tag<'_>>, Option<Mistake>) {
    let (mut tags, mut is_open) = (Vec::<Tag>::new(), false);
    for next in tokenize(text, false, Default::default()) {
        let (token, span) = match next {
            Ok(next) => next,
            Err(error) => {
                let mistake = match tags.last() {
                    Some(tag) if is_open => tag.unreadable(text, &error),
                    _ => Mistake::new(&at_line(error.line().unwrap_or(1)), describe(&error)),
                };
                return (tags, Some(mistake));
            }
        };
        if !is_open {
            tags.push(Tag {
                source: "",
                offset: span.start_offset as usize,
                place: at_line(span.start_line.into()),
                tokens: Vec::new(),
            });
        }
        is_open = !matches!(
            token,
            Token::TemplateData(_) | Token::VariableEnd | Token::BlockEnd
        );
        if let Some(tag) = tags.last_mut() {
            tag.source = text
                .get(tag.offset..span.end_offset as usize)
                .unwrap_or_default();
            tag.tokens.push(token);
        }
    }
    let cut_short =
        (tags.last().filter(|_| is_open)).map(|it| it.mistake("this tag is never closed"));
    (tags, cut_short)
}

fn at_line(line: usize) -> Place {
    Place {
        path: String::new(),
        line: line as u64,
        column: 1,
    }
}

fn describe(error: &minijinja::Error) -> String {
    format!(
        "this is not valid Jinja: {}",
        error.detail().unwrap_or("it cannot be read")
    )
}

impl<'a> Tag<'a> {
    /// The word that a statement starts with.
    pub fn keyword(&self) -> Option<&'a str> {
        match self.tokens[..] {
            [Token::BlockStart, Token::Ident(word), ..] => Some(word),
            _ => None,
        }
    }

    /// The name after the keyword.
    pub fn subject(&self) -> Option<&'a str> {
        match self.tokens.get(2) {
            Some(Token::Ident(name)) => Some(name),
            _ => None,
        }
    }

    /// What it holds, if it is no tag but text.
    pub fn text(&self) -> Option<&'a str> {
        match self.tokens[..] {
            [Token::TemplateData(text)] => Some(text),
            _ => None,
        }
    }

    pub fn calls(&self, functions: &[&str]) -> bool {
        let is_call = |pair: &[Token<'_>]| matches!(pair, [Token::Ident(name), Token::ParenOpen] if functions.contains(name));
        self.tokens.windows(2).any(is_call)
    }

    /// The names in `{{ package.function(...) }}`.
    pub fn package_call(&self) -> Option<(&'a str, &'a str)> {
        use Token::{Dot, Ident, ParenOpen, VariableStart};
        match self.tokens[..] {
            [
                VariableStart,
                Ident(package),
                Dot,
                Ident(name),
                ParenOpen,
                ..,
            ] => Some((package, name)),
            _ => None,
        }
    }

    pub fn mistake(&self, message: &str) -> Mistake {
        Mistake::new(&self.place, message)
    }

    fn unreadable(&self, text: &str, error: &minijinja::Error) -> Mistake {
        let rest = text
            .get(self.offset + self.source.len()..)
            .unwrap_or_default();
        let message =
            typographic_quote(rest.trim_start()).map_or_else(|| describe(error), str::to_owned);
        Mistake::new(&at_line(error.line().unwrap_or(1)), message)
    }

    pub fn parse(&self) -> Result<minijinja::machinery::ast::Stmt<'a>, Mistake> {
        let (mut depth, mut deepest, mut operators) = (0_usize, 0, 0);
        for token in &self.tokens {
            match token {
                Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => depth += 1,
                Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                    depth = depth.saturating_sub(1)
                }
                _ => {}
            }
            deepest = deepest.max(depth);
            operators += usize::from(!matches!(
                token,
                Token::Str(_) | Token::String(_) | Token::Comma
            ));
        }
        if deepest > MAX_DEPTH || operators > MAX_OPERATORS {
            return Err(self.mistake("this tag is too long, or too deeply nested"));
        }
        minijinja::machinery::parse(self.source, "", Default::default()).map_err(|error| {
            let line = self.place.line as usize + error.line().unwrap_or(1).saturating_sub(1);
            Mistake::new(&at_line(line), describe(&error))
        })
    }
}
