//! A join of histories, matched to its dimensions' columns. A store writes it as a view.

use std::rc::Rc;

use super::request::Bound;
use crate::binding::{Binding, find};
use crate::data::error::nearest;
use crate::rules::history::require_versions;
use crate::spec::{JoinSpec, Joined, Picks};
use crate::store::{Access, Store};
use crate::{Code, Error, Field, Result, SqlType};

/// A column of one of the join's dimensions.
#[derive(Clone, Debug, PartialEq)]
pub struct PartColumn {
    /// The dimension's position in [`Join::parts`].
    pub part: usize,
    pub field: Field,
}

#[derive(Debug)]
pub struct Output {
    pub name: String,
    pub column: PartColumn,
    /// The spec gave it a name, so it keeps that when its column is renamed.
    pub has_alias: bool,
}

pub struct Part {
    /// As the spec has it.
    name: String,
    fields: Vec<Field>,
    pub binding: Rc<Binding>,
    /// The columns of earlier parts that hold its key. The first part has none.
    pub by: Vec<PartColumn>,
    pub is_required: bool,
}

pub struct Join {
    pub parts: Vec<Part>,
    /// The first part's key, and then the columns that are listed.
    pub outputs: Vec<Output>,
    /// The finest of the parts' own.
    pub time_type: SqlType,
}

impl Join {
    /// The columns that follow the outputs.
    pub const BOOKKEEPING: [&str; 3] = ["valid_from", "valid_to", "is_current"];

    /// `stores` has one for each of [`JoinSpec::dimensions`].
    pub fn bind<S: Store>(spec: &JoinSpec, stores: &mut [S]) -> Result<Self> {
        let part =
            |(name, store): (&str, &mut S)| Part::of(name, store).map_err(|it| it.about(name));
        let parts: Vec<Part> = spec
            .dimensions()
            .zip(stores)
            .map(part)
            .collect::<Result<_>>()?;
        let mut join = Self {
            time_type: common_time_type(&parts)?,
            parts,
            outputs: Vec::new(),
        };
        for column in join.key()? {
            join.add_output(column, None)?;
        }
        join.pick(0, &spec.columns)?;
        for (part, joined) in (1..).zip(&spec.join) {
            (join.parts[part].by, join.parts[part].is_required) =
                (join.by(part, joined)?, joined.required);
            join.pick(part, &joined.columns)?;
        }
        Ok(join)
    }

    fn key(&self) -> Result<Vec<PartColumn>> {
        let binding = &self.parts[0].binding;
        binding
            .names(&binding.key)
            .iter()
            .map(|name| self.column(0, name))
            .collect()
    }

    fn column(&self, part: usize, name: &str) -> Result<PartColumn> {
        let Part {
            name: dimension,
            fields,
            ..
        } = &self.parts[part];
        let names = fields.iter().map(|it| it.name.as_str());
        let Some(found) = find(name, names.clone())? else {
            let error = Error::new(
                Code::UnknownColumn,
                format!("{dimension} has no column \"{name}\""),
            );
            let hint = nearest(name, names).map(|it| format!("Did you mean \"{it}\"?"));
            return Err(hint.into_iter().fold(error, Error::hint));
        };
        Ok(PartColumn {
            part,
            field: fields[found].clone(),
        })
    }

    fn pick(&mut self, part: usize, picks: &Picks) -> Result<()> {
        (picks.0.iter())
            .try_for_each(|it| self.add_output(self.column(part, &it.column)?, it.alias.as_deref()))
    }

    fn add_output(&mut self, column: PartColumn, alias: Option<&str>) -> Result<()> {
        let name = alias.unwrap_or(&column.field.name).to_owned();
        match self.outputs.iter().find(|it| it.name == name) {
            // The key may be listed too.
            Some(same) if same.column == column => {}
            None if !Self::BOOKKEEPING.contains(&&*name) => self.outputs.push(Output {
                name,
                column,
                has_alias: alias.is_some(),
            }),
            _ => {
                let error = Error::new(
                    Code::InvalidSpec,
                    format!("the join would have two columns called \"{name}\""),
                );
                return Err(error.hint(format!(
                    "Give one another name, as in columns: {{other_name: {}}}.",
                    column.field.name
                )));
            }
        }
        Ok(())
    }

    fn by(&self, part: usize, joined: &Joined) -> Result<Vec<PartColumn>> {
        let by = match joined.by.is_empty() {
            true => self.key()?,
            false => joined
                .by
                .iter()
                .map(|it| self.reference(part, it))
                .collect::<Result<_>>()?,
        };
        let (dimension, binding) = (&joined.dimension, &self.parts[part].binding);
        let is_comparable = |(theirs, &ours): (&PartColumn, &usize)| {
            let (a, b) = (&theirs.field.ty, &binding.columns[ours].ty);
            a.is_number() == b.is_number()
                && (a.is_text() || a.is_citext()) == (b.is_text() || b.is_citext())
        };
        if by.len() == binding.key.len() && by.iter().zip(&binding.key).all(is_comparable) {
            return Ok(by);
        }
        let key = binding
            .key
            .iter()
            .map(|&it| format!("{} {}", binding.columns[it].name, binding.columns[it].ty));
        let given = by
            .iter()
            .map(|it| format!("{} {}", it.field.name, it.field.ty));
        let [key, given] = [Vec::from_iter(key), Vec::from_iter(given)].map(|it| it.join(", "));
        let message =
            format!("{dimension} has the key ({key}), so it cannot be joined by ({given})");
        Err(Error::new(Code::TypeMismatch, message)
            .hint("Name the columns that hold its key under by, in its order."))
    }

    /// A column of `from`, or `dimension.column` of a part before this one. The dimension's schema may be left out.
    fn reference(&self, part: usize, text: &str) -> Result<PartColumn> {
        let Some((dimension, column)) = text
            .rsplit_once('.')
            .filter(|_| self.column(0, text).is_err())
        else {
            return self.column(0, text);
        };
        let is_named = |it: &usize| {
            let name = self.parts[*it].name.to_lowercase();
            name.strip_suffix(&dimension.to_lowercase())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let problem = match Vec::from_iter((0..part).filter(is_named))[..] {
            [earlier] => return self.column(earlier, column),
            [] => "is not among the dimensions before it",
            _ => "is joined more than once before it",
        };
        Err(Error::new(
            Code::InvalidSpec,
            format!(
                "{} is joined by {text}, but {dimension} {problem}",
                self.parts[part].name
            ),
        ))
    }
}

impl Part {
    fn of<S: Store>(name: &str, store: &mut S) -> Result<Self> {
        let binding = Bound::to_stored(store, Access::Own)?.binding;
        require_versions(&binding)?;
        Ok(Self {
            name: name.to_owned(),
            fields: store.fields().unwrap_or_default(),
            binding,
            by: Vec::new(),
            is_required: true,
        })
    }

    fn time_type(&self) -> &SqlType {
        &self.binding.columns[self.binding.marks.valid_from].ty
    }
}

fn common_time_type(parts: &[Part]) -> Result<SqlType> {
    let first = &parts[0];
    if let Some(other) = parts
        .iter()
        .find(|it| it.time_type().is_integer() != first.time_type().is_integer())
    {
        let message = format!(
            "the times of {} are {}, which cannot be compared with the {} of {}",
            other.name,
            other.time_type(),
            first.time_type(),
            first.name
        );
        return Err(Error::new(Code::TypeMismatch, message));
    }
    let any = |is_it: fn(&SqlType) -> bool| parts.iter().any(|it| is_it(it.time_type()));
    Ok(match first.time_type() {
        time if time.is_integer() => SqlType::BigInt,
        _ if any(|it| matches!(it, SqlType::Timestamptz(_))) => SqlType::Timestamptz(None),
        _ if any(|it| matches!(it, SqlType::Timestamp(_))) => SqlType::Timestamp(None),
        _ => SqlType::Date,
    })
}
