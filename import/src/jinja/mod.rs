//! Settings pasted as a dbt model or snapshot: the arguments of its calls.
//!
//! Nothing is rendered. Only the tags that can bear on those arguments are parsed, each by itself.

mod beside;
mod literals;
mod tags;
#[cfg(test)]
mod tests;

use minijinja::machinery::Token;
use minijinja::machinery::ast::{Call, Expr, Stmt};

use super::settings::{CALLS, Result, computed, several};
use super::sql;
use literals::{Scope, callee};
use scd2_core::data::error::Place;
use scd2_core::spec::document::{Content, Node};
use tags::Tag;

/// Statements whose bodies may run any number of times, or in a scope of their own.
const UNSURE: [&str; 5] = ["if", "for", "macro", "call", "with"];
/// The methods that change a list or a map in place.
const EDITS: [&str; 10] = [
    "append",
    "extend",
    "insert",
    "remove",
    "pop",
    "popitem",
    "clear",
    "update",
    "setdefault",
    "reverse",
];

/// The arguments of every call, as one map, after the entries of any YAML above them. `None` if the text has no call.
pub(super) fn settings(text: &str) -> Result<Option<Node>> {
    let (tags, mistake) = tags::split(text);
    let Some(first) = tags
        .iter()
        .find(|it| it.calls(&CALLS) || it.keyword() == Some("snapshot"))
    else {
        return Ok(None);
    };
    mistake.map_or(Ok(()), Err)?;
    let snapshots = Vec::from_iter(tags.iter().filter(|it| it.keyword() == Some("snapshot")));
    if let [_, second, ..] = snapshots[..] {
        return Err(several(
            &second.place,
            snapshots.iter().filter_map(|it| it.subject()),
        ));
    }
    let mut entries = beside::yaml(text, &tags, first)?;
    let text = |text: &str| Node {
        place: first.place.clone(),
        content: Content::Text(text.to_owned()),
    };
    let name = snapshots.first().and_then(|it| it.subject());
    entries.extend(name.map(|name| (text("name"), text(name))));

    let mut scope = Scope::default();
    let arguments = Node {
        place: first.place.clone(),
        content: Content::Map(arguments(&mut scope, rendered(&tags)?)?),
    };
    if let Content::Map(more) = scope.placed(&arguments, "", 0)?.content {
        entries.extend(more);
    }
    Ok(Some(Node {
        content: Content::Map(entries),
        ..arguments
    }))
}

/// Of a file with a snapshot block, dbt renders only that.
fn rendered<'t, 'a>(tags: &'t [Tag<'a>]) -> Result<&'t [Tag<'a>]> {
    let find = |tags: &[Tag<'_>], keyword| tags.iter().position(|it| it.keyword() == Some(keyword));
    let Some(start) = find(tags, "snapshot") else {
        return Ok(tags);
    };
    let (above, rest) = tags.split_at(start);
    let (block, below) = rest.split_at(find(rest, "endsnapshot").unwrap_or(rest.len()));
    match above.iter().chain(below).find(|it| it.calls(&CALLS)) {
        Some(call) => Err(call.mistake(
            "dbt ignores a call outside the snapshot block; remove it to go on as dbt did, or move it in",
        )),
        None => Ok(block),
    }
}

/// Each `{{ package.function(...) }}`, as its place and those names.
pub(super) fn package_calls(text: &str) -> Vec<(Place, (&str, &str))> {
    let tags = tags::split(text).0.into_iter();
    tags.filter_map(|tag| tag.package_call().map(|names| (tag.place, names)))
        .collect()
}

fn arguments<'a>(scope: &mut Scope<'a>, tags: &[Tag<'a>]) -> Result<Vec<(Node, Node)>> {
    let last_call = tags
        .iter()
        .rposition(|it| it.calls(&CALLS) || sets_config(it));
    let (mut entries, mut unsure) = (Vec::new(), 0_usize);
    for (index, tag) in tags
        .iter()
        .enumerate()
        .take(last_call.map_or(0, |it| it + 1))
    {
        scope.line = tag.place.line;
        let keyword = tag.keyword().unwrap_or_default();
        unsure += usize::from(UNSURE.contains(&keyword));
        unsure = unsure.saturating_sub(
            keyword
                .strip_prefix("end")
                .is_some_and(|it| UNSURE.contains(&it))
                .into(),
        );
        if sets_config(tag) {
            return Err(tag.mistake("config.set cannot be imported; pass the setting to config()"));
        }
        if tag.calls(&EDITS) {
            // Another name may stand for the same list.
            scope.variables.retain(|_, value| value.text().is_some());
        }
        if tag.calls(&CALLS) {
            if unsure > 0 {
                return Err(tag.mistake(
                    "a call under a condition, or in a loop or a macro, cannot be imported",
                ));
            }
            entries.extend(call_arguments(scope, tag)?);
        } else if keyword == "set" {
            assign(scope, &tags[index..], unsure == 0)?;
        }
    }
    Ok(entries)
}

fn sets_config(tag: &Tag<'_>) -> bool {
    (tag.tokens.windows(3)).any(|it| {
        matches!(
            it,
            [Token::Ident("config"), Token::Dot, Token::Ident("set")]
        )
    })
}

fn only_statement<'s, 'a>(template: &'s Stmt<'a>) -> Option<&'s Stmt<'a>> {
    match template {
        Stmt::Template(template) => template.children.first(),
        _ => None,
    }
}

fn call_arguments(scope: &mut Scope<'_>, tag: &Tag<'_>) -> Result<Vec<(Node, Node)>> {
    fn as_call<'e, 'a>(expr: &'e Expr<'a>) -> Option<&'e Call<'a>> {
        match expr {
            Expr::Call(call) => Some(call),
            _ => None,
        }
    }
    let template = tag.parse()?;
    let call = match only_statement(&template) {
        Some(Stmt::EmitExpr(it)) => as_call(&it.expr),
        Some(Stmt::Set(it)) => as_call(&it.expr),
        Some(Stmt::Do(it)) => Some(&*it.call),
        _ => None,
    };
    let call = call.filter(|it| CALLS.contains(&callee(&it.expr).0));
    let call = call.ok_or_else(|| tag.mistake("a call inside an expression cannot be imported"))?;
    let mut entries = scope.arguments(&call.args)?;
    for (_, value) in entries
        .iter_mut()
        .filter(|(key, _)| key.text() == Some("yaml_metadata"))
    {
        *value = scope.yaml(value.clone())?;
    }
    Ok(entries)
}

/// Takes note of the `set` that these tags start with. A name that is not known stands for a computed value.
fn assign<'a>(scope: &mut Scope<'a>, tags: &[Tag<'a>], is_sure: bool) -> Result<()> {
    let tag = &tags[0];
    let value = match (&tag.tokens[2..], &tags[1..]) {
        ([_, Token::BlockEnd], [body, end, ..]) if is_sure && end.keyword() == Some("endset") => {
            Some(Node {
                place: body.place.clone(),
                content: body
                    .text()
                    .map_or_else(computed, |it| Content::Text(it.to_owned())),
            })
        }
        ([_, Token::Assign, ..], _) if is_sure => {
            match tag.parse().as_ref().ok().and_then(only_statement) {
                Some(Stmt::Set(set)) => Some(scope.value(&set.expr)?),
                _ => None,
            }
        }
        _ => None,
    };
    for token in tag
        .tokens
        .iter()
        .take_while(|it| !matches!(it, Token::Assign))
    {
        if let Token::Ident(name) = token {
            scope.variables.remove(name);
        }
    }
    scope.variables.extend(tag.subject().zip(value));
    Ok(())
}

/// Whether a query is no more than `select * from` one `ref` or `source`.
pub(super) fn selects_one_relation(query: &str) -> bool {
    let (tags, mistake) = tags::split(query);
    let piece = |tag: &Tag<'_>| match tag.text() {
        Some(text) => text.to_owned(),
        None if tag.calls(&["config"]) || tag.keyword() == Some("set") => String::new(),
        None if matches!(
            tag.tokens[..],
            [Token::VariableStart, Token::Ident("ref" | "source"), ..]
        ) =>
        {
            " {} ".to_owned()
        }
        None => "?".to_owned(),
    };
    let code = sql::without_comments(&String::from_iter(tags.iter().map(piece))).to_lowercase();
    mistake.is_none() && code.split_whitespace().eq(["select", "*", "from", "{}"])
}
