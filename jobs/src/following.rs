//! `follow` in a project, and how a command's own arguments go with it.

use std::path::Path;

use scd2_core::spec::document::Mistake;
use scd2_core::{Code, Error, Result};
use scd2_follow::{Place, Wanted, spec_mistakes};
use scd2_pg_client::Record;

use crate::document::Document;
use crate::entry::from_environment;

/// A project's.
#[derive(Default)]
pub struct FollowJob {
    pub into: String,
    pub source_db: Option<String>,
    /// Each with its spec, if it has one.
    pub tables: Vec<(String, Option<Document>)>,
}

impl FollowJob {
    fn each_spec(&self) -> impl Iterator<Item = (&Document, Vec<Mistake>)> {
        let specs = self.tables.iter().filter_map(|it| it.1.as_ref());
        specs.map(|it| (it, spec_mistakes(&it.text)))
    }

    pub fn require_sound(&self) -> Result<()> {
        self.each_spec()
            .try_for_each(|(spec, mistakes)| spec.refuse(Code::InvalidSpec, &mistakes))
    }

    pub fn mistakes(&self) -> Vec<Record> {
        self.each_spec()
            .flat_map(|(spec, mistakes)| spec.records(&mistakes))
            .collect()
    }
}

/// What a caller has said. The project fills in the rest.
pub struct FollowArguments<'a> {
    pub db: String,
    pub source_db: Option<String>,
    pub into: Option<String>,
    /// Without it, `scd2.yaml` if there is one.
    pub project: Option<&'a Path>,
}

/// A follower's place, and the tables that its project lists.
pub struct Following {
    pub place: Place,
    pub tables: Vec<Wanted>,
}

impl FollowArguments<'_> {
    /// `listed` is the project's, which counts unless it is for another schema.
    pub(crate) fn complete(self, listed: Option<FollowJob>) -> Result<Following> {
        let is_meant = |it: &FollowJob| {
            self.into
                .as_ref()
                .is_none_or(|into| into.eq_ignore_ascii_case(&it.into))
        };
        let listed = match (listed.filter(is_meant), self.into, self.project) {
            (Some(listed), ..) => listed,
            (None, Some(into), None) => FollowJob {
                into,
                ..FollowJob::default()
            },
            (None, _, Some(path)) => {
                let message = format!("{} has no follow for that schema", path.display());
                return Err(Error::new(Code::InvalidConfig, message));
            }
            (None, None, None) => {
                let error =
                    Error::new(Code::InvalidArgument, "no schema was given for the history");
                return Err(error.hint("Pass `--into`, or write follow in scd2.yaml."));
            }
        };
        let source_db = match self.source_db {
            None => listed
                .source_db
                .as_deref()
                .map(from_environment)
                .transpose()?,
            given => given,
        };
        let wanted = |(table, spec): (String, Option<Document>)| Wanted {
            table,
            spec: spec.map(|it| it.text),
        };
        Ok(Following {
            place: Place {
                db: self.db,
                source_db,
                into: listed.into,
            },
            tables: listed.tables.into_iter().map(wanted).collect(),
        })
    }
}
