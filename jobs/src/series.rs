//! A job's loads: one, or one for each dated file that is new.

use scd2_core::binding::loose_name;
use scd2_core::store::Access;
use scd2_core::{Code, Error, Result, SqlType};
use scd2_pg_client::{Client, Load, Record, Show, Source};

use crate::files::{Extract, Files, Loaded};
use crate::job::{Input, Job, Occasion};

/// An extract that is yet to be loaded.
struct Due {
    extract: Extract,
    digest: String,
    is_newest: bool,
}

/// Only the server knows what other names, such as a domain's, stand for.
fn is_other_type(stored: &SqlType, given: &str) -> bool {
    let given = SqlType::parse(given);
    !matches!(given, SqlType::Other(_)) && given != *stored
}

impl Job {
    /// The counts of each load. They are committed together.
    pub fn apply(self, client: &mut Client, occasion: &Occasion) -> Result<Vec<Record>> {
        let Some(files) = self.series() else {
            return Ok(vec![self.run(client, occasion.clone(), Client::apply)?]);
        };
        client.together(|client| {
            let due = self.due(client, &files, Access::Write)?;
            let load = |due: Due| {
                let mut counts = self.run_one(client, &files, &due, occasion, Client::apply)?;
                counts["file"] = due.extract.path.display().to_string().into();
                Ok(counts)
            };
            due.into_iter().map(load).collect()
        })
    }

    /// Of a series only the next file can be planned, since the others follow on from it.
    pub fn plan(self, client: &mut Client, occasion: &Occasion, show: Show<'_>) -> Result<()> {
        let plan = |client: &mut Client, target: &str, load| client.plan(target, load, show);
        let Some(files) = self.series() else {
            return self.run(client, occasion.clone(), plan);
        };
        let due = self.due(client, &files, Access::Own)?;
        let [next, later @ ..] = &due[..] else {
            return Ok(());
        };
        if !later.is_empty() {
            let (path, more) = (next.extract.path.display(), later.len());
            client.observer().warn(&format!(
                "{}: this is the plan of {path} alone, and {more} more would be loaded after it",
                self.target
            ));
        }
        self.run_one(client, &files, next, occasion, plan)
    }

    fn series(&self) -> Option<Files> {
        match &self.input {
            Input::Files(files) if files.as_of_from_name => Some(Files::clone(files)),
            _ => None,
        }
    }

    fn due(&self, client: &mut Client, files: &Files, access: Access) -> Result<Vec<Due>> {
        self.require_sound()?;
        let (extracts, spec) = (
            files.extracts()?,
            self.spec.as_ref().map(|it| it.text.as_str()),
        );
        let recalled = client.recall(&self.target, spec, access)?;
        // Only a load changes a type, so the newest file is then loaded again.
        let retypes = files.types.iter().any(|(name, ty)| {
            let mut fields = recalled.fields.iter();
            fields.any(|it| loose_name(&it.name) == loose_name(name) && is_other_type(&it.ty, ty))
        });
        let loaded = Loaded::new(recalled.digests);
        let (count, mut due) = (extracts.len(), Vec::new());
        for (number, extract) in (1..).zip(extracts) {
            if client.observer().is_interrupted() {
                return Err(Error::new(
                    Code::Cancelled,
                    "the call was cancelled, and changed nothing",
                ));
            }
            let digest = extract.digest()?;
            if !loaded.has(&extract, &digest) || (retypes && number == count) {
                due.push(Due {
                    extract,
                    digest,
                    is_newest: number == count,
                });
            }
        }
        if due.len() < count {
            let (target, passed) = (&self.target, count - due.len());
            client.observer().notice(&format!(
                "{target}: passed over {passed} of {count} files as already loaded"
            ));
        }
        Ok(due)
    }

    fn run_one<T>(
        &self,
        client: &mut Client,
        files: &Files,
        due: &Due,
        occasion: &Occasion,
        call: impl FnOnce(&mut Client, &str, Load) -> Result<T>,
    ) -> Result<T> {
        let Extract { path, date } = &due.extract;
        let job = Job {
            target: self.target.clone(),
            spec: self.spec.clone(),
            input: Input::Files(Box::new(Files {
                patterns: vec![path.clone()],
                folder: Default::default(),
                as_of_from_name: false,
                ..files.clone()
            })),
        };
        let occasion = Occasion {
            as_of: Some(date.to_string()),
            ..occasion.clone()
        };
        let done = job.run(client, occasion, |client, target, mut load| {
            // An older file may be from before a column that has a type.
            if let Source::Rows { reader, types, .. } = &mut load.source
                && !due.is_newest
            {
                let headings = &reader.layout().headings;
                types.retain(|(name, _)| {
                    headings
                        .iter()
                        .any(|it| loose_name(&it.name) == loose_name(name))
                });
            }
            call(
                client,
                target,
                Load {
                    digest: Some(due.digest.clone()),
                    ..load
                },
            )
        });
        let name = path.display().to_string();
        done.map_err(|error| {
            if error.message.contains(&name) {
                error
            } else {
                error.about(name)
            }
        })
    }
}
