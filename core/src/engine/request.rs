//! A call's arguments, completed from the ledger and bound to the tables that they name.

use std::rc::Rc;

use super::job::Job;
use super::retention;
use crate::binding::Binding;
use crate::binding::state::{Remembered, State};
use crate::data::caller::IN_ORDER;
use crate::rules::load::{AsOf, Counts, Following, require_commit_times, require_turn};
use crate::rules::suppression::{self, Suppressed};
use crate::store::{Access, Calls, Head, Ledger, Opening, SourceRelation, Store, SuppressedKeys};
use crate::{Code, Error, Result, Spec};

/// The arguments of a load, a plan or a registration.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub source: Option<String>,
    pub spec: Option<String>,
    pub as_of: Option<AsOf>,
    pub run_id: Option<i64>,
    pub overrides: Option<String>,
    /// Kept with the load, for a caller that is to know its source again.
    pub digest: Option<String>,
    /// Set by a follower.
    pub following: Option<Following>,
}

/// What a load or an undo did.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Loaded {
    pub load_id: i64,
    #[serde(flatten)]
    pub counts: Counts,
    /// Source rows that were set aside.
    pub rejected: u64,
    /// Each host has its own way to tell of these.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// See [`crate::rules::load::Outcome::incomplete`].
    #[serde(skip)]
    pub incomplete: u64,
}

/// A dimension, found and bound to the spec that was passed or else the one that is remembered.
pub(super) struct Bound<S: Store> {
    pub ledger: Option<S::Ledger>,
    /// See [`Store::predecessor`].
    predecessor: Option<S::Ledger>,
    pub head: Head,
    pub spec: String,
    pub binding: Rc<Binding>,
    /// At least one for a load, and otherwise none.
    pub sources: Vec<S::Source>,
}

impl<S: Store> Bound<S> {
    pub fn for_load(store: &mut S, request: &Request, access: Access) -> Result<Self> {
        let passed = request.spec.as_deref().map(Spec::parse).transpose()?;
        let ledger = store.find(passed.as_ref(), access)?;
        let predecessor = store.predecessor()?;
        let (head, fields) = (
            head_of(ledger.as_ref(), predecessor.as_ref()),
            store.fields(),
        );
        let remembered = &head.remembered;
        require_turn(&remembered.state, request.following.as_ref())?;
        let unregistered = |what: &str| match fields {
            Some(_) => not_registered(what),
            None => no_target(&format!(
                "Check its name. To create it, pass a source and `--spec`{IN_ORDER}."
            )),
        };
        let text = request.spec.as_ref().or(remembered.spec.as_ref());
        let text = text.ok_or_else(|| unregistered("spec"))?.clone();
        let spec = Spec::parse_with(&text, request.overrides.as_deref())?;
        retention::require_stated(remembered.spec.as_deref(), &spec)?;
        let names = match (&request.source, &remembered.source, spec.sources.as_slice()) {
            (Some(source), _, [] | [_]) => vec![source],
            (Some(_), _, _) => {
                let error = Error::new(Code::InvalidArgument, "the spec lists its own sources");
                return Err(error.hint("Leave out the source argument."));
            }
            (None, Some(source), []) => vec![source],
            (None, Some(source), [_]) if request.spec.is_none() => vec![source],
            (None, None, []) => return Err(unregistered("source")),
            (None, _, listed) => listed.iter().map(|source| &source.name).collect(),
        };
        let sources: Vec<_> = names
            .into_iter()
            .map(|name| store.source(name, &spec))
            .collect::<Result<_>>()?;
        let binding = Binding::new(
            spec,
            sources[0].columns(),
            fields.as_deref(),
            &remembered.state,
        )?;
        if request.following.is_some() {
            require_commit_times(&binding)?;
        }
        Ok(Self {
            ledger,
            predecessor,
            head,
            spec: text,
            binding: Rc::new(binding),
            sources,
        })
    }

    /// For work that has no source.
    pub fn to_target(store: &mut S, spec: Option<&str>, access: Access) -> Result<Self> {
        // Only its owner may see what a dimension remembers.
        let access = if access == Access::Read && spec.is_none() {
            Access::Own
        } else {
            access
        };
        let ledger = store.find(spec.map(Spec::parse).transpose()?.as_ref(), access)?;
        let predecessor = match access {
            Access::Write => store.predecessor()?,
            Access::Read | Access::Own => None,
        };
        let (head, fields) = (
            head_of(ledger.as_ref(), predecessor.as_ref()),
            store.fields().ok_or_else(unknown_target)?,
        );
        let Remembered {
            spec: remembered,
            state,
            ..
        } = &head.remembered;
        let spec = spec
            .or(remembered.as_deref())
            .ok_or_else(|| not_registered("spec"))?
            .to_owned();
        let mut parsed = Spec::parse(&spec)?;
        if access == Access::Write {
            retention::require_stated(remembered.as_deref(), &parsed)?;
        }
        // Until a load, only the registered source tells which columns are loaded.
        let unfed = state
            .unfed
            .iter()
            .filter(|_| remembered.as_ref() == Some(&spec));
        parsed.ignore.extend(unfed.cloned());
        let mut binding = Binding::of_target(parsed, &fields, state.shape.as_ref())?;
        (binding.horizon, binding.early_starts) = (state.horizon, state.early_starts.clone());
        Ok(Self {
            ledger,
            predecessor,
            head,
            spec,
            binding: Rc::new(binding),
            sources: Vec::new(),
        })
    }

    /// For work on what has been stored. The remembered spec may not fit that: there is none once the first load
    /// is undone, and one that was registered may name a column that the next load is to add.
    pub fn to_stored(store: &mut S, access: Access) -> Result<Self> {
        Self::to_target(store, None, access).or_else(|error| {
            let ledger = store.find(None, access).ok().flatten();
            let spec = ledger.and_then(|it| it.extent().ok()?.spec);
            let bound = spec.and_then(|it| Self::to_target(store, Some(&it), access).ok());
            bound.ok_or(error)
        })
    }

    /// The same, for work that only reads.
    pub fn read_stored<T>(
        store: &mut S,
        work: impl FnOnce(&mut S, Self) -> Result<T>,
    ) -> Result<T> {
        reading(store, |store| Self::to_stored(store, Access::Own), work)
    }

    /// For work that has no source, and only reads.
    pub fn read<T>(
        store: &mut S,
        spec: Option<&str>,
        work: impl FnOnce(&mut S, Self) -> Result<T>,
    ) -> Result<T> {
        reading(
            store,
            |store| Self::to_target(store, spec, Access::Read),
            work,
        )
    }

    /// For work that has no source, and that writes unless it is a dry run.
    pub fn run<T>(
        store: &mut S,
        spec: Option<&str>,
        dry_run: bool,
        work: impl FnOnce(&mut S, Self) -> Result<T>,
    ) -> Result<T> {
        match dry_run {
            true => Self::read(store, spec, work),
            false => Self::to_target(store, spec, Access::Write).and_then(|it| work(store, it)),
        }
    }

    pub fn open(&self, store: &S, opening: Opening<'_, S::Source>) -> Result<Job<S::Tables>> {
        let tables = store.open(&self.binding, opening)?;
        Ok(Job::new(&self.binding, tables, store.environment()))
    }

    /// Opens the tables as the load would find them, without preparing them for it.
    pub fn open_to_preview(&self, store: &S) -> Result<Job<S::Tables>> {
        let opening = Opening {
            source: self.sources.first(),
            ..Opening::default()
        };
        self.open(store, opening)
    }

    /// Call it before [`Store::provide_ledger`] makes a ledger, which does away with any predecessor.
    pub fn suppressed(&self) -> Result<Suppressed> {
        let state = &self.head.remembered.state;
        let ledger = self.predecessor.as_ref().or(self.ledger.as_ref());
        let ledger = ledger.filter(|_| state.salt.is_some());
        let hashes = ledger.map_or(Ok(Vec::new()), SuppressedKeys::suppressed)?;
        Suppressed::new(&self.binding, state, hashes)
    }

    /// For a load's record. `None` if the sources have no names.
    pub fn source_names(&self) -> Option<String> {
        let names = Vec::from_iter(self.sources.iter().map(SourceRelation::recorded_name));
        Some(names.join(", ")).filter(|it| !it.is_empty())
    }

    /// Whether the target is to have readers, or its spec has changed under any readers and joins that it has.
    pub fn bears_on_readers(&self) -> bool {
        let remembered = &self.head.remembered;
        self.binding.spec.readers.is_asked()
            || remembered.spec.as_ref().is_some_and(|it| *it != self.spec)
    }

    /// The head that a load leaves. It remembers the load's spec and source only if it was passed a spec.
    pub fn head_after(&self, request: &Request, state: State) -> Head {
        let mut head = match request.spec {
            Some(_) => self.remembering(),
            None => self.head.clone(),
        };
        head.remembered.state = state;
        head
    }

    /// The head with this spec, and the source if there is only one.
    pub fn remembering(&self) -> Head {
        let mut head = self.head.clone();
        head.remembered.spec = Some(self.spec.clone());
        head.remembered.source = match &self.sources[..] {
            [only] if !only.lasts() => self.head.remembered.source.clone(),
            [only] => Some(only.name().to_owned()),
            _ => None,
        };
        head
    }
}

/// Runs read-only work on what the tables hold once they are locked. Under the caller's older
/// snapshot, a table that was truncated or rewritten during the wait would seem empty.
pub(super) fn reading<S: Store, T>(
    store: &mut S,
    bind: impl Fn(&mut S) -> Result<Bound<S>>,
    work: impl FnOnce(&mut S, Bound<S>) -> Result<T>,
) -> Result<T> {
    // This only takes the locks. If it fails, so will the next.
    drop(bind(store));
    store.at_one_moment(|store| bind(store).and_then(|bound| work(store, bound)))
}

fn head_of<L: Ledger>(ledger: Option<&L>, predecessor: Option<&L>) -> Head {
    let mut head = ledger.map(|it| it.head().clone()).unwrap_or_default();
    if let Some(old) = predecessor {
        suppression::inherit(&mut head.remembered.state, &old.head().remembered.state);
    }
    head
}

fn no_target(hint: &str) -> Error {
    Error::new(Code::UnknownRelation, "the target does not exist").hint(hint)
}

pub(super) fn unknown_target() -> Error {
    no_target("Check its name, and search_path.")
}

fn not_registered(what: &str) -> Error {
    Error::new(
        Code::NotRegistered,
        format!("no {what} was given, and none is remembered"),
    )
    .hint(format!(
        "Pass `--{what}`. A load that passes a spec remembers it, with its source."
    ))
}
