//! The values of Jinja expressions that depend on nothing outside the text. Any other is left as a template.

use std::collections::HashMap;

use minijinja::machinery::ast::{BinOpKind, CallArg, Expr};
use minijinja::value::ValueKind;

use crate::settings::{Result, computed, entry_path};
use scd2_core::data::error::Place;
use scd2_core::spec::document::{Content, MAX_BYTES, MAX_DEPTH, Mistake, Node};

/// Variables can double a value with each line. This many bytes may be copied, with each value counted as some.
const BUDGET: usize = 16 * MAX_BYTES;
const BYTES_PER_VALUE: usize = 128;

#[derive(Default)]
pub struct Scope<'a> {
    pub variables: HashMap<&'a str, Node>,
    /// The line on which the tag being read starts.
    pub line: u64,
    spent: usize,
}

/// The function's name, less its package; or the method's, with its object.
pub fn callee<'e, 'a>(expr: &'e Expr<'a>) -> (&'a str, Option<&'e Expr<'a>>) {
    match expr {
        Expr::Var(variable) => (variable.id, None),
        Expr::GetAttr(member) => (member.name, Some(&member.expr)),
        _ => ("", None),
    }
}

fn literal_text(node: &Node) -> Option<&str> {
    node.text().filter(|text| !text.contains("{{"))
}

fn joined(list: &Node, separator: &str) -> Option<String> {
    let Content::List(items) = &list.content else {
        return None;
    };
    let texts: Vec<_> = items.iter().map(literal_text).collect::<Option<_>>()?;
    (texts.len().saturating_mul(separator.len()) < MAX_BYTES).then(|| texts.join(separator))
}

impl Scope<'_> {
    fn place(&self, expr: &Expr<'_>) -> Place {
        let span = expr.span();
        Place {
            path: String::new(),
            line: self.line + u64::from(span.start_line).saturating_sub(1),
            column: u64::from(span.start_col) + 1,
        }
    }

    fn spend(&mut self, place: &Place, bytes: usize) -> Result<()> {
        self.spent += BYTES_PER_VALUE + bytes;
        if self.spent <= BUDGET {
            return Ok(());
        }
        Err(Mistake {
            too_large: true,
            ..Mistake::new(place, "these values grow too large")
        })
    }

    /// A copy, in which each value knows its path from this one.
    pub fn placed(&mut self, node: &Node, path: &str, depth: usize) -> Result<Node> {
        self.spend(&node.place, path.len() + node.text().map_or(0, str::len))?;
        if depth > MAX_DEPTH {
            return Err(Mistake::new(&node.place, "this value is too deeply nested"));
        }
        let content = match &node.content {
            Content::List(items) => {
                let item =
                    |(index, item)| self.placed(item, &format!("{path}[{index}]"), depth + 1);
                Content::List(items.iter().enumerate().map(item).collect::<Result<_>>()?)
            }
            Content::Map(entries) => {
                let entry = |(key, value): &(Node, Node)| {
                    let path = entry_path(path, key.text().unwrap_or_default());
                    Ok((
                        self.placed(key, &path, depth + 1)?,
                        self.placed(value, &path, depth + 1)?,
                    ))
                };
                Content::Map(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            scalar => scalar.clone(),
        };
        let place = Place {
            path: path.to_owned(),
            ..node.place.clone()
        };
        Ok(Node { place, content })
    }

    /// Text as YAML, on the lines where it was written.
    pub fn yaml(&mut self, node: Node) -> Result<Node> {
        let Some(text) = node.text().filter(|_| node.content != computed()) else {
            return Ok(node);
        };
        let text = "\n".repeat(node.place.line.saturating_sub(1) as usize) + text;
        self.spend(&node.place, text.len())?;
        self.placed(&Node::parse(&text)?, "", 0)
    }

    /// A call's named arguments, and the entries of any map among the others.
    pub fn arguments(&mut self, arguments: &[CallArg<'_>]) -> Result<Vec<(Node, Node)>> {
        let mut entries = Vec::new();
        for argument in arguments {
            match argument {
                CallArg::Kwarg(name, value) => {
                    let (place, content) = (self.place(value), Content::Text((*name).to_owned()));
                    entries.push((Node { place, content }, self.value(value)?));
                }
                CallArg::Pos(value) | CallArg::KwargSplat(value) | CallArg::PosSplat(value) => {
                    let Content::Map(more) = self.value(value)?.content else {
                        let message = match argument {
                            CallArg::Pos(_) => {
                                "expected a setting's name before this value, or a literal map of settings"
                            }
                            _ => {
                                "settings that a macro or a variable gives cannot be imported; write them out"
                            }
                        };
                        return Err(Mistake::new(&self.place(value), message));
                    };
                    entries.extend(more);
                }
            }
        }
        Ok(entries)
    }

    pub fn value(&mut self, expr: &Expr<'_>) -> Result<Node> {
        let place = self.place(expr);
        let content = match expr {
            Expr::Const(constant) => Some(match constant.value.kind() {
                ValueKind::None => Content::Null,
                ValueKind::Bool => {
                    Content::Bool(constant.value.is_true(), constant.value.to_string())
                }
                _ => Content::Text(constant.value.to_string()),
            }),
            Expr::List(list) => Some(Content::List(self.values(&list.items)?)),
            Expr::Tuple(tuple) => Some(Content::List(self.values(&tuple.items)?)),
            Expr::Map(map) => {
                let (keys, values) = (self.values(&map.keys)?, self.values(&map.values)?);
                Some(Content::Map(keys.into_iter().zip(values).collect()))
            }
            Expr::Var(variable) => match self.variables.get(variable.id).cloned() {
                Some(value) => return self.placed(&value, "", 0),
                None => None,
            },
            Expr::GetAttr(member) => self
                .value(&member.expr)?
                .get(member.name)
                .map(|it| it.content.clone()),
            Expr::GetItem(item) => {
                let (whole, index) = (self.value(&item.expr)?, self.value(&item.subscript_expr)?);
                let index = literal_text(&index);
                let found = match &whole.content {
                    Content::List(items) => {
                        index.and_then(|it| items.get(it.parse::<usize>().ok()?))
                    }
                    _ => index.and_then(|it| whole.get(it)),
                };
                found.map(|it| it.content.clone())
            }
            Expr::BinOp(sum) if matches!(sum.op, BinOpKind::Add | BinOpKind::Concat) => {
                let (left, right) = (self.value(&sum.left)?, self.value(&sum.right)?);
                let is_number =
                    |it: &&str| matches!(sum.op, BinOpKind::Add) && it.parse::<f64>().is_ok();
                match (&left.content, &right.content) {
                    (Content::List(left), Content::List(right)) => {
                        Some(Content::List([&left[..], right].concat()))
                    }
                    _ => (literal_text(&left)
                        .filter(|it| !is_number(it))
                        .zip(literal_text(&right)))
                    .map(|(left, right)| Content::Text([left, right].concat())),
                }
            }
            Expr::Filter(filter) => match (filter.name, &filter.expr, &filter.args[..]) {
                ("join", Some(list), [CallArg::Pos(separator)]) => {
                    let (list, separator) = (self.value(list)?, self.value(separator)?);
                    (literal_text(&separator).and_then(|it| joined(&list, it))).map(Content::Text)
                }
                _ => None,
            },
            Expr::Call(call) => self.call(callee(&call.expr), &call.args)?,
            _ => None,
        };
        let content = content.unwrap_or_else(computed);
        // Copying it counts its size and its depth.
        self.placed(&Node { place, content }, "", 0)
    }

    fn values(&mut self, items: &[Expr<'_>]) -> Result<Vec<Node>> {
        items.iter().map(|item| self.value(item)).collect()
    }

    fn call(
        &mut self,
        callee: (&str, Option<&Expr<'_>>),
        arguments: &[CallArg<'_>],
    ) -> Result<Option<Content>> {
        use CallArg::{Kwarg, Pos};
        Ok(match (callee, arguments) {
            (("fromyaml" | "fromjson", None), [Pos(text)]) => {
                let text = self.value(text)?;
                Some(self.yaml(text)?.content)
            }
            (("dict", None), _) => self.arguments(arguments).ok().map(Content::Map),
            (("get", Some(map)), [Pos(key), default @ ..]) => {
                let (map, key) = (self.value(map)?, self.value(key)?);
                let key = literal_text(&key).filter(|_| matches!(map.content, Content::Map(_)));
                match (key.map(|key| map.get(key)), default) {
                    (Some(Some(value)), _) => Some(value.content.clone()),
                    (Some(None), []) => Some(Content::Null),
                    (Some(None), [Pos(default)]) => Some(self.value(default)?.content),
                    _ => None,
                }
            }
            // It stands for the SQL that it gives: a hash of these columns.
            (
                ("generate_surrogate_key" | "surrogate_key", _),
                [Pos(columns) | Kwarg(_, columns)],
            ) => joined(&self.value(columns)?, ", ")
                .map(|it| Content::Text(format!("md5(concat({it}))"))),
            _ => None,
        })
    }
}
