//! Hints in the words of the caller's own interface.
//!
//! A hint names an option or an operation as the command does, between backticks: `` `--null N/A` `` or
//! `` `scd2 loads` ``. Each host has those respelled on the way out.

use super::error::Error;

/// How a source's column gets another type, which depends on the source.
pub const CAST: &str = "`a cast in a view`";

/// Only SQL can mistake a spec for a source, since both are text.
pub const IN_ORDER: &str = "` after the target, in that order`";

const TYPE_LIST: &str = "the list under the rows";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Sql,
    Command,
    Python,
    JavaScript,
    Playground,
}

/// An option, with or without a value.
#[derive(Clone, Copy)]
pub struct Flag<'a> {
    /// Such as `skip-lines`.
    pub name: &'a str,
    pub value: Option<&'a str>,
}

impl<'a> Flag<'a> {
    pub fn parse(term: &'a str) -> Option<Self> {
        let term = term.strip_prefix("--")?;
        let (name, value) = term.split_once(' ').unzip();
        let name = name.unwrap_or(term);
        Some(Self { name, value })
    }

    /// Its name in snake case.
    pub fn keyword(self) -> String {
        match self.name {
            "type" => "types".to_owned(),
            name => name.replace('-', "_"),
        }
    }

    /// Its value in JSON, which Python and YAML read too.
    pub fn literal(self) -> Option<String> {
        let (value, quoted) = (self.value?, |text| serde_json::Value::from(text));
        let is_count = self.name != "null" && value.bytes().all(|it| it.is_ascii_digit());
        Some(match value.rsplit_once('=') {
            Some((column, ty)) if self.name == "type" => {
                format!("{{{}: {}}}", quoted(column), quoted(ty))
            }
            _ if is_count || matches!(value, "true" | "false") => value.to_owned(),
            _ => quoted(value).to_string(),
        })
    }

    /// Its field in the playground, and where that is.
    fn on_the_page(self) -> String {
        let setting = match self.value {
            Some(value) => format!("{} “{value}”", self.keyword()),
            None => self.keyword(),
        };
        match (self.name, self.value.and_then(|it| it.rsplit_once('='))) {
            ("type", None | Some((_, "TYPE"))) => TYPE_LIST.to_owned(),
            ("type", Some((column, ty))) => format!("{ty} as the type of {column}"),
            ("sheet", None) => "the list of sheets".to_owned(),
            ("as-of", _) => setting,
            ("run-id", _) => format!("{setting} (among the step's fields, or under More options)"),
            ("override" | "spec", _) => format!("{setting} (under More options)"),
            _ => format!("{setting} (under Reading options)"),
        }
    }

    fn on_command_line(self) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || "-_=.,".contains(it);
        match (self.name, self.value) {
            (name, None | Some("true")) => format!("--{name}"),
            (name, Some("false")) => format!("--{name}=false"),
            (name, Some(value)) if !value.is_empty() && value.chars().all(is_plain) => {
                format!("--{name} {value}")
            }
            (name, Some(value)) => format!("--{name} '{}'", value.replace('\'', "'\\''")),
        }
    }
}

/// What does an operation's job in the playground.
fn part_of_the_page(operation: &str) -> &str {
    match operation {
        "check" => "the integrity check below",
        "repair" => "Repair under Other steps",
        "correct" => "Correct under Other steps",
        "loads" => "the steps",
        "plan" => "the table",
        "rejects" => "the marked lines",
        other => other,
    }
}

/// Replaces each term between backticks for which `spell` has words.
pub fn respell(text: &str, spell: impl Fn(&str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('`') {
        done.push_str(before);
        let term = after.split_once('`');
        match term.and_then(|(term, after)| Some((spell(term)?, after))) {
            Some((words, after)) => (done, rest) = (done + &words, after),
            None => (done, rest) = (done + "`", after),
        }
    }
    done + rest
}

impl Caller {
    /// Puts a hint or a warning into this caller's words.
    ///
    /// ```
    /// use scd2_core::data::caller::Caller;
    ///
    /// let hint = "Pass `--null N/A`, or see `scd2 loads`.";
    /// assert_eq!(Caller::Command.word(hint), "Pass --null 'N/A', or see scd2 loads.");
    /// assert_eq!(Caller::Python.word(hint), "Pass null=\"N/A\", or see loads().");
    /// assert_eq!(Caller::Playground.word(hint), "Pass null “N/A” (under Reading options), or see the steps.");
    /// ```
    pub fn word(self, text: &str) -> String {
        respell(text, |term| match term.strip_prefix("scd2 ") {
            Some(operation) => Some(self.operation(operation)),
            None if term == CAST.trim_matches('`') => Some(match self {
                Self::JavaScript => "the option columns".to_owned(),
                Self::Playground => TYPE_LIST.to_owned(),
                _ => term.to_owned(),
            }),
            None if term == IN_ORDER.trim_matches('`') => Some(match self {
                Self::Sql => term.to_owned(),
                _ => String::new(),
            }),
            None => Flag::parse(term).map(|it| self.option(it)),
        })
    }

    /// `call` is an operation's name, perhaps with a target and a load's id.
    fn operation(self, call: &str) -> String {
        let (name, arguments) = call.split_once(' ').unwrap_or((call, ""));
        let (target, id) = arguments.rsplit_once(" --load-id ").unwrap_or_default();
        let quoted = target.replace('\'', "''");
        match self {
            Self::Command => format!("scd2 {call}"),
            Self::Playground => part_of_the_page(name).to_owned(),
            Self::Sql if arguments.is_empty() => format!("scd2_{name}"),
            Self::Sql => format!("scd2_{name}('{quoted}', load_id => {id})"),
            Self::Python if !arguments.is_empty() => format!("{name}({target:?}, load_id={id})"),
            Self::Python | Self::JavaScript => format!("{name}({id})"),
        }
    }

    fn option(self, flag: Flag<'_>) -> String {
        let keyword = flag.keyword();
        match (self, flag.literal().as_deref()) {
            (Self::Command, _) => flag.on_command_line(),
            (Self::Playground, _) => flag.on_the_page(),
            (Self::JavaScript, None) => keyword.replace("as_of", "asOf").replace("run_id", "runId"),
            (_, None) => keyword,
            (Self::Python, Some("true")) => format!("{keyword}=True"),
            (Self::Python, Some("false")) => format!("{keyword}=False"),
            (Self::Python, Some(value)) => format!("{keyword}={value}"),
            (Self::Sql | Self::JavaScript, Some(value)) => format!("the {keyword} {value}"),
        }
    }
}

impl Error {
    pub fn for_caller(self, caller: Caller) -> Self {
        self.rewording(|hint| caller.word(hint))
    }

    /// The options that its hint offers, in order.
    pub fn options(&self) -> Vec<Flag<'_>> {
        let terms = self
            .hint
            .iter()
            .flat_map(|it| it.split('`').skip(1).step_by(2));
        terms.filter_map(Flag::parse).collect()
    }

    pub fn rewording(self, reword: impl FnOnce(&str) -> String) -> Self {
        match self.hint.as_deref().map(reword) {
            Some(hint) => self.hint(hint),
            None => self,
        }
    }
}
