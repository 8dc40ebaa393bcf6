//! Taking on the tables that the caller names. All that can be refused is, before anything is published.

use scd2_core::spec::document::refusal;
use scd2_core::store::Access;
use scd2_core::{Code, Error, Result};

use crate::request::Wanted;
use crate::session::Session;
use crate::source::{Description, Sought, Survey};
use crate::table::{Reason, Table, spec_mistakes};

fn cannot(message: String, hint: &str) -> Error {
    Error::new(Code::CannotFollow, message).hint(hint)
}

impl Session<'_> {
    /// The position of the followed table that a name stands for. It may be one that has been renamed or dropped.
    pub fn find_table(&self, given: &Sought, survey: &Survey) -> Option<usize> {
        let is_it = |(table, now): (&Table, &Option<Description>)| match given.oid {
            0 => {
                [&table.dimension, &table.sought.name].contains(&&given.name)
                    && (given.schema.is_empty() || given.schema == table.sought.schema)
            }
            oid => now.as_ref().is_some_and(|it| it.oid == oid),
        };
        self.state.tables.iter().zip(&survey.tables).position(is_it)
    }

    pub fn enrol(&mut self, wanted: &[Wanted]) -> Result<()> {
        let mut changed = Vec::new();
        for Wanted { table: name, spec } in wanted {
            let (given, survey) = (self.source.resolve(name)?, self.survey()?);
            let position = match self.find_table(&given, &survey) {
                Some(position) => position,
                None => self.add_table(name, given.clone())?,
            };
            let table = &mut self.state.tables[position];
            if given.oid != 0 {
                (table.sought.schema, table.sought.name) = (given.schema, given.name);
            }
            if spec.is_some() && *spec != table.spec {
                table.spec.clone_from(spec);
                table.make_due(Reason::Spec);
            }
            changed.extend(table.due.is_some().then_some(position));
        }
        let survey = self.survey()?;
        for position in changed {
            let label = self.label(&self.state.tables[position]);
            self.require_fit(position, &survey, &label)?;
        }
        self.notice_lost_dimensions()
    }

    fn add_table(&mut self, name: &str, given: Sought) -> Result<usize> {
        if given.oid == 0 {
            let error = Error::new(
                Code::UnknownRelation,
                format!("table {name} does not exist"),
            );
            return Err(error.hint("Check its name, and `--source-db`."));
        }
        if self.place.source_db.is_none() && given.schema == self.schema {
            let message = format!("the history of {name} would take the table's own place");
            return Err(cannot(message, "Give `--into` another schema."));
        }
        let mut table = Table::new(given, None);
        if let Some(other) = self
            .state
            .tables
            .iter()
            .find(|it| it.dimension == table.dimension)
        {
            let (
                label,
                Sought {
                    schema, name: own, ..
                },
            ) = (self.label(other), &other.sought);
            let message =
                format!("{name} and {schema}.{own} would both have their history in {label}");
            return Err(cannot(message, "Follow one of them into another schema."));
        }
        // A history that is there keeps its roles, lest an ignored column come in.
        table.spec = self
            .history
            .recall(&self.target(&table), None, Access::Own)?
            .spec;
        self.state.tables.push(table);
        Ok(self.state.tables.len() - 1)
    }

    fn require_fit(&mut self, position: usize, survey: &Survey, label: &str) -> Result<()> {
        let (mut table, now) = (
            self.state.tables[position].clone(),
            survey.tables[position].as_ref(),
        );
        let mistakes = table.spec.as_deref().map(spec_mistakes).unwrap_or_default();
        if !mistakes.is_empty() {
            let error = refusal(Code::InvalidSpec, "spec", &mistakes).about(label);
            return Err(error.hint("Give the table a spec of its own, under follow in scd2.yaml."));
        }
        let stored = self
            .history
            .recall(&self.target(&table), None, Access::Own)?
            .fields;
        let names = Vec::from_iter(stored.iter().map(|it| it.name.clone()));
        table
            .require_known_names(now, &names)
            .map_err(|it| it.about(label))?;
        if let Some(now) = now.filter(|_| table.sighting.is_none()) {
            require_alone(now, survey)?;
            self.fit_to(&mut table, now, &stored)?;
        }
        self.validate(&table)
    }

    /// A dimension that has been dropped by hand starts again.
    fn notice_lost_dimensions(&mut self) -> Result<()> {
        let followed = self
            .history
            .on_follower(&self.place.into, |it| it.followed())?;
        for table in &mut self.state.tables {
            if table.sighting.is_some() && !followed.contains(&table.dimension) {
                table.lose_track("its history was dropped or renamed");
                table.dropped.clear();
            }
        }
        Ok(())
    }
}

fn require_alone(table: &Description, survey: &Survey) -> Result<()> {
    if !table.is_owned {
        let message = format!("must be owner of table {} to publish it", table.name);
        return Err(Error::new(Code::NotPermitted, message)
            .hint("Make the role a member of the one that owns it."));
    }
    let is_kin =
        |it: &&Description| it.ancestors.contains(&table.oid) || table.ancestors.contains(&it.oid);
    survey
        .tables
        .iter()
        .flatten()
        .find(is_kin)
        .map_or(Ok(()), |kin| {
            let message = format!("{} and {} have rows in common", table.name, kin.name);
            Err(cannot(
                message,
                "Follow the partitioned table, or its partitions, but not both.",
            ))
        })
}
