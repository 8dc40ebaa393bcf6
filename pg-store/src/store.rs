//! One dimension in Postgres, as the engine's store for one call.

use std::rc::Rc;

use scd2_core::binding::{Binding, Destination, NewName, Outside, SchemaChange};
use scd2_core::revisions::Side;
use scd2_core::spec::LinkSpec;
use scd2_core::store::{
    Access, Environment, FactStore, Facts, Ledger, Names, Opening, Part, Store,
};
use scd2_core::{Code, Error, Field, Result, Spec};

use crate::columns::{Columns, Typed};
use crate::companion::{Family, Followed, PgLedger};
use crate::facts::PgFacts;
use crate::sequence::Sequence;
use crate::session::{Db, Driver, Kind, Mode, Name, Relation};
use crate::source::PgSource;
use crate::tables::PgTables;
use crate::target::Lock;
use crate::{joins, readers, retype, schema, target, views};

pub struct PgStore<D> {
    driver: D,
    /// The target, as the caller named it.
    given: String,
    mode: Mode,
    lock: Lock,
    db: Db,
    /// Where the versions are or would be, once that is found.
    place: Option<Name>,
    relation: Option<Relation>,
    ledger: Option<PgLedger>,
    outside: Option<Outside>,
}

/// Those that have the target's columns, as far as a call opens them.
#[derive(Default)]
struct Companions {
    log: Option<Relation>,
    revisions: Option<Relation>,
    log_revisions: Option<Relation>,
}

impl<D: Driver> PgStore<D> {
    pub fn new(driver: D, target: &str) -> Self {
        let mode = Mode::ReadOnly;
        Self {
            db: driver.session(mode),
            driver,
            given: target.to_owned(),
            mode,
            lock: Lock::AgainstWriters,
            place: None,
            relation: None,
            ledger: None,
            outside: None,
        }
    }

    /// Has the source's name stand for rows that the driver's codec reads from outside the server.
    pub fn with_outside(self, outside: Option<Outside>) -> Self {
        Self { outside, ..self }
    }

    /// Lets the target be vacuumed while the call writes. Nothing may then write to it but other calls, which wait.
    pub fn allow_vacuum(&mut self) {
        self.lock = Lock::AgainstCalls;
    }

    /// Fails if a column cannot take the type that the binding gives it.
    fn columns(&self, binding: &Rc<Binding>, source: Option<&PgSource>) -> Result<Columns> {
        let (db, target) = (&self.db, self.relation.as_ref());
        let columns = Columns::new(db, binding, target, source.map(|it| &it.relation))?;
        let retypes = (binding.columns.iter()).any(|it| it.change == Some(SchemaChange::Retype));
        if let Some(target) = target.filter(|_| retypes) {
            let companions = self
                .ledger
                .as_ref()
                .map(|it| it.family.with_columns(binding));
            retype::require_lossless(
                db,
                &columns,
                target,
                &companions.transpose()?.unwrap_or_default(),
            )?;
        }
        Ok(columns)
    }

    pub(crate) fn target(&self) -> Result<&Relation> {
        self.relation.as_ref().ok_or_else(target::absent)
    }

    fn tables(
        &self,
        columns: Columns,
        companions: Companions,
        names: Names,
    ) -> Result<PgTables<D::Codec>> {
        let typed = Typed {
            db: self.db.clone(),
            codec: Rc::new(
                self.driver
                    .codec(self.mode, &columns.binding, &columns.ids())?,
            ),
            columns: Rc::new(columns),
        };
        let Companions {
            log,
            revisions,
            log_revisions,
        } = companions;
        PgTables::new(
            typed,
            [self.relation.clone(), log, revisions, log_revisions],
            names,
        )
    }

    /// Gives the log its columns, and it and the target their revisions.
    fn fit(
        &self,
        family: &Family,
        columns: &Columns,
        log: Option<Relation>,
        names: Names,
    ) -> Result<Companions> {
        let (binding, zone) = (&*columns.binding, columns.binding.spec.zone_name());
        let log = log
            .map(|it| family.fit_log(columns, it, names))
            .transpose()?;
        let fit = |followed| family.fit_revisions(&followed, names, zone);
        Ok(Companions {
            revisions: Some(fit(Followed::target(binding, self.target()?, names))?),
            log_revisions: (log
                .as_ref()
                .map(|it| fit(Followed::log(binding, it, names))))
            .transpose()?,
            log: log.clone(),
        })
    }

    /// Creates or alters the target to fit. Says whether it is new, and so has no index yet.
    fn shape_target(&mut self, columns: &Columns, source: &PgSource) -> Result<bool> {
        let is_new = self.relation.is_none();
        let relation = match self.relation.take() {
            Some(relation) => schema::alter_target(&self.db, columns, relation)?,
            None => schema::create_target(
                &self.db,
                self.place.as_ref().ok_or_else(target::absent)?,
                columns,
                source,
            )?,
        };
        views::provide_view(&self.db, &columns.binding, &relation)?;
        self.relation = Some(relation);
        Ok(is_new)
    }

    /// Opening a view does not lock its tables, which a read-only call must before it takes its snapshot.
    fn lock_through(&self, relation: &Relation) -> Result<()> {
        if self.mode == Mode::ReadOnly && relation.kind == Kind::View {
            self.db
                .select(&format!("SELECT FROM {} WHERE false", relation.name.sql()))?;
        }
        Ok(())
    }
}

impl<D: Driver> Store for PgStore<D> {
    type Source = PgSource;
    type Tables = PgTables<D::Codec>;
    type Ledger = PgLedger;

    fn environment(&self) -> Rc<dyn Environment> {
        self.db.0.clone()
    }

    fn find(&mut self, spec: Option<&Spec>, access: Access) -> Result<Option<PgLedger>> {
        self.mode = if access == Access::Write {
            Mode::Writing
        } else {
            Mode::ReadOnly
        };
        self.db = self.driver.session(self.mode);
        let (place, relation) = target::find(&self.db, &self.given, spec, access, self.lock)?;
        relation.iter().try_for_each(|it| self.lock_through(it))?;
        self.ledger = match &relation {
            Some(relation) if access == Access::Write => PgLedger::claim(&self.db, relation)?,
            Some(relation) if self.db.acts_as(relation.owner)? => {
                PgLedger::find(&self.db, relation.oid)?
            }
            _ => None,
        };
        (self.place, self.relation) = (Some(place), relation);
        if let Some(old) =
            (self.ledger.as_mut()).filter(|it| it.has_journal && access == Access::Write)
        {
            old.convert_layout()?;
            old.clone().convert_journal(self)?;
        }
        Ok(self.ledger.clone())
    }

    fn predecessor(&self) -> Result<Option<PgLedger>> {
        let owner = self.relation.as_ref().map(|it| it.owner);
        let place = self.place.as_ref().ok_or_else(target::absent)?;
        PgLedger::predecessor(&self.db, place, owner, self.ledger.as_ref())
    }

    fn fields(&self) -> Option<Vec<Field>> {
        self.relation.as_ref().map(Relation::fields)
    }

    fn label(&self) -> String {
        let found = self
            .place
            .as_ref()
            .and_then(|place| self.db.as_regclass(place).ok());
        found.unwrap_or_else(|| self.given.clone())
    }

    fn spell_undo(&self, load_id: i64) -> Option<String> {
        Some(format!("`scd2 undo {} --load-id {load_id}`", self.given))
    }

    fn source(&self, name: &str, spec: &Spec) -> Result<PgSource> {
        if let Some(outside) = &self.outside {
            let last = self
                .ledger
                .as_ref()
                .and_then(|it| it.head().remembered.state.shape.as_ref());
            let fields = outside.fields(Destination {
                spec,
                target: &self.fields().unwrap_or_default(),
                last,
                is_empty: &|column| retype::is_empty(&self.db, self.target()?, column),
            })?;
            return PgSource::outside(&self.db, name, outside, fields, self.relation.as_ref());
        }
        let source = PgSource::find(&self.db, name)?;
        if Some(&source.relation.name) == self.place.as_ref() {
            return Err(
                Error::new(Code::InvalidArgument, "the source is the target itself")
                    .hint("The target comes first, then the source."),
            );
        }
        self.lock_through(&source.relation).map(|()| source)
    }

    fn at_one_moment<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.db.clone().at_one_moment(|| work(self))
    }

    fn open(&self, binding: &Rc<Binding>, opening: Opening<'_, PgSource>) -> Result<Self::Tables> {
        let mut companions = Companions::default();
        if let Some(PgLedger { family, .. }) = &self.ledger {
            let has_log = opening.with_log && binding.log.is_some();
            if has_log {
                companions.log = family.log(binding)?;
            }
            if opening.with_revisions {
                companions.revisions = family.revisions(Side::Target)?;
            }
            if opening.with_revisions && has_log {
                companions.log_revisions = family.revisions(Side::Log)?;
            }
        }
        let mut tables = self.tables(
            self.columns(binding, opening.source)?,
            companions,
            Names::AsFound,
        )?;
        if opening.may_be_damaged {
            tables.tell_duplicates_apart();
        }
        if opening.adds_versions {
            tables.open_sequence()?;
        }
        Ok(tables)
    }

    fn prepare(&mut self, binding: &Rc<Binding>, source: &PgSource) -> Result<Self::Tables> {
        let columns = self.columns(binding, Some(source))?;
        let mut new_parts =
            Vec::from_iter(self.shape_target(&columns, source)?.then_some(Part::Target));
        let family = self.provide_ledger()?.family;
        family.rename_columns(binding, &binding.renames_in_companions())?;
        if new_parts.is_empty() {
            family.drop_returning_columns(binding)?;
        }
        let log = match &binding.log {
            None => None,
            Some(log) => match family.log(binding)? {
                Some(found) => Some(found),
                None => {
                    new_parts.push(Part::Log);
                    Some(family.create_log(&columns, log)?)
                }
            },
        };
        let companions = self.fit(&family, &columns, log, Names::AsBound)?;
        let mut tables = self.tables(columns, companions, Names::AsBound)?;
        new_parts.into_iter().for_each(|part| tables.mark_new(part));
        tables.open_sequence().map(|()| tables)
    }

    fn create_target(&mut self, binding: &Rc<Binding>, source: &PgSource) -> Result<()> {
        self.shape_target(&self.columns(binding, Some(source))?, source)?;
        let relation = self.relation.as_ref().ok_or_else(target::absent)?;
        schema::complete_target(
            &self.db,
            binding,
            relation,
            Sequence::open(&self.db, binding, relation, false)?.as_ref(),
        )
    }

    fn provide_readers(&mut self, binding: &Binding, names: Names) -> Result<()> {
        joins::require_unaffected(&self.db, binding, self.target()?)?;
        if !binding.spec.readers.is_asked() {
            return readers::drop_all(&self.db, self.target()?).map(drop);
        }
        let (family, target) = (self.provide_ledger()?.family, self.target()?);
        let revisions = family.provide_revisions(&Followed::target(binding, target, names))?;
        readers::provide(&self.db, binding, target, &revisions, names)
    }

    fn provide_ledger(&mut self) -> Result<PgLedger> {
        let ledger = match self.ledger.take() {
            Some(ledger) => ledger,
            None => PgLedger::create(&self.db, self.relation.as_ref().ok_or_else(target::absent)?)?,
        };
        Ok(self.ledger.insert(ledger).clone())
    }

    fn fit_companions(&mut self, binding: &Rc<Binding>) -> Result<()> {
        let family = self.provide_ledger()?.family;
        let log = binding
            .log
            .as_ref()
            .map(|_| family.log(binding))
            .transpose()?
            .flatten();
        self.fit(&family, &self.columns(binding, None)?, log, Names::AsFound)
            .map(drop)
    }

    fn drop_revisions(&mut self) -> Result<()> {
        self.provide_ledger()?.family.drop_revisions()
    }

    fn rename(&mut self, binding: &Binding, stored: &[NewName], logged: &[NewName]) -> Result<()> {
        let relation = self.relation.as_mut().ok_or_else(target::absent)?;
        for NewName { from, to } in stored {
            self.db.rename_column(relation, from, to)?;
            views::rename_in_views(&self.db, binding, relation, from, to)?;
        }
        *relation = self.db.reopen(&relation.name)?;
        self.provide_ledger()?
            .family
            .rename_columns(binding, logged)
    }
}

impl<D: Driver> FactStore for PgStore<D> {
    fn facts<'t>(
        &self,
        name: &str,
        spec: &LinkSpec,
        tables: &'t Self::Tables,
    ) -> Result<impl Facts<Self::Tables> + use<'t, D>> {
        PgFacts::open(tables, name, spec)
    }
}
