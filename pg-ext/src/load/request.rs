//! A call's arguments, completed from the ledger and bound to the tables that they name.

use scd2_core::binding::Binding;
use scd2_core::load::AsOf;
use scd2_core::state::Memory;
use scd2_core::{Code, Error, Result, Spec};

use crate::companion::Ledger;
use crate::pg::{Relation, Spi};
use crate::target::{self, Access, Target};

#[derive(Clone, Default)]
pub struct Request {
    pub target: String,
    pub source: Option<String>,
    pub spec: Option<String>,
    pub as_of: Option<AsOf>,
    pub run_id: Option<i64>,
    pub overrides: Option<String>,
}

pub(super) struct Bound {
    pub target: Target,
    pub ledger: Option<Ledger>,
    pub binding: Binding,
    /// At least one.
    pub sources: Vec<Relation>,
    /// The spec in force, passed or remembered.
    pub spec: String,
}

impl Request {
    pub(super) fn bind(&self, spi: Spi, access: Access) -> Result<Bound> {
        let passed = self.spec.as_deref().map(Spec::parse).transpose()?;
        let target = Target::find(spi, &self.target, passed.as_ref(), access)?;
        let ledger = match target.relation() {
            Some(relation) if access == Access::Write => Ledger::claim(relation)?,
            Some(relation) => Ledger::find(spi, relation.oid)?,
            None => None,
        };
        let memory = ledger.as_ref().map(|ledger| &ledger.memory);
        let unregistered = |what: &str| {
            match target.relation() {
            Some(_) => not_registered(what),
            None => Error::new(Code::UnknownRelation, "the target does not exist").hint(
                "Check its name. To create it, pass the target, a source and a spec, in that order.",
            ),
        }
        };
        let text = self
            .spec
            .clone()
            .or_else(|| memory?.spec.clone())
            .ok_or_else(|| unregistered("spec"))?;
        let spec = Spec::parse_with(&text, self.overrides.as_deref())?;
        let names: Vec<&String> = match (&self.source, spec.sources.as_slice()) {
            (Some(source), [] | [_]) => vec![source],
            (Some(_), _) => {
                return Err(
                    Error::new(Code::InvalidArgument, "the spec lists its own sources")
                        .hint("Leave out the source argument."),
                );
            }
            (None, [] | [_])
                if memory.is_some_and(|it| it.source.is_some())
                    && (self.spec.is_none() || spec.sources.is_empty()) =>
            {
                memory.iter().flat_map(|it| &it.source).collect()
            }
            (None, []) => return Err(unregistered("source")),
            (None, listed) => listed.iter().map(|source| &source.name).collect(),
        };
        let sources: Vec<Relation> = names
            .into_iter()
            .map(|name| target::source(name))
            .collect::<Result<_>>()?;
        if sources.iter().any(|source| source.name == *target.name()) {
            return Err(
                Error::new(Code::InvalidArgument, "the source is the target itself")
                    .hint("The target comes first, then the source."),
            );
        }
        let fields = target.relation().map(Relation::fields);
        let binding = Binding::new(
            spec,
            &sources[0].fields(),
            fields.as_deref(),
            memory.map_or(&Default::default(), |it| &it.state),
        )?;
        Ok(Bound {
            target,
            ledger,
            binding,
            sources,
            spec: text,
        })
    }

    /// Spells out the undo that a late snapshot needs. Without a `load_id` it would pass over idle
    /// loads, and take back the one before them too.
    pub(super) fn naming_the_undo(&self, error: Error, load_id: Option<String>) -> Error {
        let (Some(hint), Some(load_id)) = (error.hint.clone(), load_id) else {
            return error;
        };
        let target = self.target.replace('\'', "''");
        error.hint(format!(
            "{}: scd2_undo('{target}', load_id => {load_id}).",
            hint.trim_end_matches('.')
        ))
    }

    /// A call that passes a spec is remembered, with its source's full name.
    pub(super) fn remember(&self, memory: &mut Memory, sources: &[Relation]) {
        if self.spec.is_some() {
            memory.spec.clone_from(&self.spec);
            memory.source = if let [only] = sources {
                Some(only.name.display())
            } else {
                None
            };
        }
    }
}

pub fn not_registered(what: &str) -> Error {
    Error::new(
        Code::NotRegistered,
        format!("no {what} was given, and none is remembered"),
    )
    .hint(format!(
        "Pass a {what}. A load that passes a spec remembers it, with its source."
    ))
}
