//! `scd2.yaml`: dimensions that are loaded in order, then links and joins, in one transaction.
//! It may also list live tables to follow.

use std::path::Path;

use scd2_core::data::caller::Caller;
use scd2_core::spec::document::{self, Content, Mistake, Node};
use scd2_core::{Code, Error, Result, Spec};
use scd2_pg_client::{Client, Record, Show};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::document::Document;
use crate::entry::{Dimension, from_environment, in_project_words};
use crate::following::{FollowArguments, FollowJob, Following};
use crate::job::{Input, Job, Occasion};
use crate::join::JoinJob;
use crate::link::LinkJob;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    dimensions: Vec<Dimension>,
    #[serde(default)]
    links: Vec<WrittenLink>,
    #[serde(default)]
    joins: Vec<WrittenJoin>,
    follow: Option<WrittenFollow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFollow {
    into: String,
    source_db: Option<String>,
    /// A list of names, or each name with its spec.
    #[serde(rename = "tables")]
    _tables: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLink {
    fact: String,
    target: String,
    #[serde(rename = "spec")]
    _spec: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenJoin {
    view: String,
    #[serde(rename = "spec")]
    _spec: IgnoredAny,
}

pub struct Project {
    document: Document,
    /// Those of the project's own keys. Each job's spec has its own.
    mistakes: Vec<Mistake>,
    jobs: Vec<Job>,
    links: Vec<LinkJob>,
    joins: Vec<JoinJob>,
    follow: Option<FollowJob>,
}

impl Project {
    /// Whether the document is meant as a project, and not as a spec.
    pub fn is_in(document: &Document) -> bool {
        let keys = ["dimensions", "links", "joins", "follow"];
        Node::parse(&document.text).is_ok_and(|root| keys.iter().any(|it| root.get(it).is_some()))
    }

    /// Reads it and its spec files, which are named from its folder.
    pub fn new(document: Document, path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let (root, (written, mut mistakes)) = match Node::parse(&document.text) {
            Ok(root) => (Some(root.clone()), document::read::<Written>(&root)),
            Err(mistake) => (None, (None, vec![mistake])),
        };
        let nodes = |list| (root.as_ref().and_then(|it| it.get(list))).map_or(&[][..], Node::items);
        let written = written.filter(|_| mistakes.is_empty());
        if let (Some(it), Some(root)) = (&written, &root)
            && it.dimensions.is_empty()
            && it.links.is_empty()
            && it.joins.is_empty()
            && it.follow.is_none()
        {
            mistakes.push(Mistake::new(&root.place, "it lists no dimension"));
        }
        let Written {
            dimensions,
            links,
            joins,
            follow,
        } = written.unwrap_or_default();
        let read_spec = |spec: Option<&Node>| {
            let read =
                spec.filter(|it| it.content != Content::Null)
                    .map(|spec| match spec.text() {
                        Some(name) if Node::parse(name).is_ok_and(|it| it.text().is_some()) => {
                            Document::read(&folder.join(name))
                        }
                        _ => Ok(document.part(spec)),
                    });
            read.transpose()
        };
        let spec_of = |node: &Node| read_spec(node.get("spec"));
        let mut follow = follow.map(
            |WrittenFollow {
                 into, source_db, ..
             }| FollowJob {
                into,
                source_db,
                tables: Vec::new(),
            },
        );
        let tables = root.as_ref().and_then(|it| it.get("follow")?.get("tables"));
        for (follow, item) in follow.iter_mut().zip(tables) {
            for (name, spec) in named_specs(item) {
                match name.text() {
                    Some(name) => follow.tables.push((name.to_owned(), read_spec(spec)?)),
                    None => mistakes.push(Mistake::new(&name.place, "expected a table's name")),
                }
            }
        }
        let link = |(WrittenLink { fact, target, .. }, node)| {
            let spec = spec_of(node)?.unwrap_or_else(|| String::new().into());
            Ok(LinkJob { fact, target, spec })
        };
        let join = |(WrittenJoin { view, .. }, node)| {
            let spec = spec_of(node)?.unwrap_or_else(|| String::new().into());
            Ok(JoinJob { view, spec })
        };
        let joins = joins
            .into_iter()
            .zip(nodes("joins"))
            .map(join)
            .collect::<Result<_>>()?;
        let links = links.into_iter().zip(nodes("links"));
        let (links, mut jobs) = (links.map(link).collect::<Result<_>>()?, Vec::new());
        for (dimension, node) in dimensions.into_iter().zip(nodes("dimensions")) {
            let (target, spec) = (dimension.target.clone(), spec_of(node)?);
            match dimension.input(node, folder) {
                Ok(input) => jobs.push(Job {
                    target,
                    input,
                    spec,
                }),
                Err(mistake) => mistakes.push(mistake),
            }
        }
        Ok(Self {
            document,
            mistakes,
            jobs,
            links,
            joins,
            follow,
        })
    }

    /// Fails with the first mistakes in it or in its specs.
    pub fn read(path: &Path) -> Result<Self> {
        let project = Self::new(Document::read(path)?, path)?;
        project
            .document
            .refuse(Code::InvalidConfig, &project.mistakes)?;
        project.jobs.iter().try_for_each(Job::require_sound)?;
        project.links.iter().try_for_each(LinkJob::require_sound)?;
        project.joins.iter().try_for_each(JoinJob::require_sound)?;
        project
            .follow
            .iter()
            .try_for_each(FollowJob::require_sound)?;
        Ok(project)
    }

    /// Where a follower is to work. The project is heeded even if it was not named, since its specs may keep columns out.
    pub fn following(arguments: FollowArguments<'_>) -> Result<Following> {
        let path = arguments
            .project
            .or(Some(Path::new("scd2.yaml")).filter(|it| it.exists()));
        let listed = path.map(Self::read).transpose()?.and_then(|it| it.follow);
        arguments.complete(listed)
    }

    fn require_loads(&self) -> Result<()> {
        if !self.jobs.is_empty() || !self.links.is_empty() || !self.joins.is_empty() {
            return Ok(());
        }
        Err(
            Error::new(Code::InvalidConfig, "the project has only tables to follow")
                .hint("Use `scd2 follow`."),
        )
    }

    pub fn mistakes(self, mut client: Option<&mut Client>, caller: Caller) -> Result<Vec<Record>> {
        let mut all = self.document.records(&self.mistakes);
        let mut earlier = Vec::new();
        for job in self.jobs {
            let awaited = Awaited::by(&job, &mut earlier);
            all.extend(match &mut client {
                Some(client) => {
                    awaited.excuse(connected(job)?.mistakes(Some(client), caller), client)?
                }
                None => job.mistakes(None, caller)?,
            });
        }
        all.extend(self.links.iter().flat_map(LinkJob::mistakes));
        all.extend(self.joins.iter().flat_map(JoinJob::mistakes));
        all.extend(self.follow.iter().flat_map(FollowJob::mistakes));
        Ok(all)
    }

    /// Each load's counts and then each link's, once all are committed.
    pub fn apply(self, client: &mut Client, occasion: &Occasion) -> Result<Vec<Record>> {
        self.require_loads()?;
        let jobs: Vec<_> = self
            .jobs
            .into_iter()
            .map(connected)
            .collect::<Result<_>>()?;
        client.together(|client| {
            // Or else two projects that list them in other orders could deadlock.
            let spec = |job: &Job| Spec::parse(&job.spec.as_ref()?.text).ok();
            let loaded = jobs.iter().map(|it| (&*it.target, spec(it)));
            client.lock_in_order(&Vec::from_iter(
                loaded.chain(self.links.iter().map(|it| (&*it.target, None))),
            ))?;
            let mut counts = Vec::new();
            for job in jobs {
                let target = job.target.clone();
                let loads = job.apply(client, occasion).map_err(in_project_words)?;
                counts.extend(loads.into_iter().map(|it| of_target(&target, it)));
            }
            for link in &self.links {
                let linked = of_target(&link.target, link.run(client, false)?);
                counts.push(headed("fact", &link.fact, linked));
            }
            self.joins.iter().try_for_each(|it| it.run(client))?;
            Ok(counts)
        })
    }

    pub fn plan(self, client: &mut Client, occasion: &Occasion, show: Show<'_>) -> Result<()> {
        self.require_loads()?;
        let mut earlier = Vec::new();
        self.jobs.into_iter().try_for_each(|job| {
            let (awaited, target) = (Awaited::by(&job, &mut earlier), job.target.clone());
            let planned =
                connected(job)?.plan(client, occasion, &mut |edit| show(of_target(&target, edit)));
            awaited.excuse(planned, client).map_err(in_project_words)
        })
    }
}

/// The names in a list, and the entries of a map, be that alone or among them.
fn named_specs(node: &Node) -> Vec<(&Node, Option<&Node>)> {
    match &node.content {
        Content::Map(entries) => entries
            .iter()
            .map(|(name, spec)| (name, Some(spec)))
            .collect(),
        Content::List(items) => items.iter().flat_map(named_specs).collect(),
        Content::Null => Vec::new(),
        _ => vec![(node, None)],
    }
}

/// The environment is read only now, so that a project can be checked where it has no secrets.
fn connected(mut job: Job) -> Result<Job> {
    if let Input::Relation { db: Some(db), .. } = &mut job.input {
        *db = from_environment(db).map_err(|error| error.about(&job.target))?;
    }
    Ok(job)
}

/// A target and its source, if that is an earlier target, which only a real run would create.
struct Awaited(Option<(String, String)>);

impl Awaited {
    fn by(job: &Job, earlier: &mut Vec<String>) -> Self {
        let awaited = match &job.input {
            Input::Relation { name, db: None } if earlier.contains(name) => {
                Some((job.target.clone(), name.clone()))
            }
            _ => None,
        };
        earlier.push(job.target.clone());
        Self(awaited)
    }

    fn excuse<T: Default>(self, result: Result<T>, client: &Client) -> Result<T> {
        match (result, self.0) {
            (Err(error), Some((target, source))) if error.code == Code::UnknownRelation => {
                client.observer().warn(&format!(
                    "{target} was passed over, since its source {source} is yet to be created"
                ));
                Ok(T::default())
            }
            (result, _) => result,
        }
    }
}

fn of_target(target: &str, record: Record) -> Record {
    headed("target", target, record)
}

fn headed(name: &str, value: &str, mut record: Record) -> Record {
    if let Some(members) = record.as_object_mut() {
        members.shift_insert(0, name.to_owned(), value.into());
    }
    record
}
