//! One dimension in Postgres, as the engine's store for one call.

use std::rc::Rc;

use scd2_core::binding::{Binding, Outside};
use scd2_core::spec::LinkSpec;
use scd2_core::store::{Access, Environment, FactStore, Facts, Head, Ledger, Opening, Store};
use scd2_core::{Code, Error, Field, Result, Spec};

use crate::columns::Columns;
use crate::companion::PgLedger;
use crate::facts::PgFacts;
use crate::sequence::Sequence;
use crate::session::{Db, Driver, Kind, Mode, Name, Relation};
use crate::source::PgSource;
use crate::table::SqlTable;
use crate::tables::PgTables;
use crate::{readers, schema, target, views};

pub struct PgStore<D> {
    driver: D,
    /// The target, as the caller named it.
    given: String,
    mode: Mode,
    db: Db,
    /// Where the versions are or would be, once that is found.
    place: Option<Name>,
    relation: Option<Relation>,
    ledger: Option<PgLedger>,
    outside: Option<Outside>,
}

impl<D: Driver> PgStore<D> {
    pub fn new(driver: D, target: &str) -> Self {
        let mode = Mode::ReadOnly;
        Self {
            db: driver.session(mode),
            driver,
            given: target.to_owned(),
            mode,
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

    fn columns(&self, binding: &Rc<Binding>, source: Option<&PgSource>) -> Result<Columns> {
        Columns::new(
            &self.db,
            binding,
            self.relation.as_ref(),
            source.map(|it| &it.relation),
        )
    }

    /// `is_altered` says that the tables have the binding's names by now.
    fn tables(
        &self,
        columns: Columns,
        log: Option<Relation>,
        (is_altered, may_be_damaged): (bool, bool),
    ) -> Result<PgTables<D::Codec>> {
        let binding = columns.binding.clone();
        let codec = Rc::new(self.driver.codec(self.mode, &binding, &columns.ids())?);
        let columns = Rc::new(columns);
        let typed = (&columns, &codec);
        let own = |column: usize| is_altered.then(|| binding.columns[column].name.as_str());
        let is_logged = |column: &usize| binding.log.iter().any(|log| log.columns.contains(column));
        let stored = |column| {
            own(column)
                .or(binding.stored_name(column))
                .filter(|_| column < binding.width)
        };
        let logged = |column| {
            own(column)
                .or(binding.logged_name(column))
                .filter(|_| is_logged(&column))
        };
        let mut target = self
            .relation
            .clone()
            .map(|it| SqlTable::new(&self.db, typed, it, stored))
            .transpose()?;
        target
            .iter_mut()
            .filter(|_| may_be_damaged)
            .for_each(SqlTable::tell_duplicates_apart);
        let log = log
            .map(|it| SqlTable::new(&self.db, typed, it, logged))
            .transpose()?;
        Ok(PgTables::new(
            self.db.clone(),
            (columns, codec),
            [target, log],
        ))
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
        let (place, relation) = target::find(&self.db, &self.given, spec, access)?;
        relation.iter().try_for_each(|it| self.lock_through(it))?;
        self.ledger = match &relation {
            Some(relation) if access == Access::Write => PgLedger::claim(&self.db, relation)?,
            Some(relation) if self.db.acts_as(relation.owner)? => {
                PgLedger::find(&self.db, relation.oid)?
            }
            _ => None,
        };
        (self.place, self.relation) = (Some(place), relation);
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
        Some(format!(
            "scd2_undo('{}', load_id => {load_id})",
            self.given.replace('\'', "''")
        ))
    }

    fn source(&self, name: &str, spec: &Spec) -> Result<PgSource> {
        if let Some(outside) = &self.outside {
            let last = self
                .ledger
                .as_ref()
                .and_then(|it| it.head().remembered.state.shape.as_ref());
            let fields = outside.fields(spec, &self.fields().unwrap_or_default(), last)?;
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
        let ledger = self
            .ledger
            .as_ref()
            .filter(|_| opening.with_log && binding.log.is_some());
        let log = ledger
            .map(|ledger| ledger.family.log(binding))
            .transpose()?
            .flatten();
        let columns = self.columns(binding, opening.source)?;
        let tables = self.tables(columns, log, (false, opening.may_be_damaged))?;
        match opening.adds_versions {
            true => tables.numbering(),
            false => Ok(tables),
        }
    }

    fn prepare(&mut self, binding: &Rc<Binding>, source: &PgSource) -> Result<Self::Tables> {
        let columns = self.columns(binding, Some(source))?;
        let is_new = self.shape_target(&columns, source)?;
        let family = self.provide_ledger()?.family;
        family.rename_logged(
            binding,
            &Vec::from_iter(
                binding
                    .renames
                    .iter()
                    .map(|it| (it.known.clone(), it.name.clone())),
            ),
        )?;
        let (log, is_new_log) = binding
            .log
            .as_ref()
            .map(|log| family.provide_log(&columns, log))
            .transpose()?
            .unzip();
        self.tables(columns, log, (true, false))?
            .for_load([is_new, is_new_log == Some(true)])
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

    fn provide_readers(&mut self, binding: &Binding, is_prepared: bool) -> Result<()> {
        let target = self.relation.as_ref().ok_or_else(target::absent)?;
        readers::provide(&self.db, binding, target, is_prepared)
    }

    fn provide_ledger(&mut self) -> Result<PgLedger> {
        let ledger = match self.ledger.take() {
            Some(ledger) => ledger,
            None => PgLedger::create(&self.db, self.relation.as_ref().ok_or_else(target::absent)?)?,
        };
        Ok(self.ledger.insert(ledger).clone())
    }

    fn retype_log(&mut self, binding: &Rc<Binding>) -> Result<()> {
        if let Some((ledger, log)) = self.ledger.as_ref().zip(binding.log.as_ref())
            && let Some(relation) = ledger.family.log(binding)?
        {
            ledger
                .family
                .fit_log(&self.columns(binding, None)?, log, relation)?;
        }
        Ok(())
    }

    fn rename(
        &mut self,
        binding: &Binding,
        stored: &[(String, String)],
        logged: &[(String, String)],
    ) -> Result<()> {
        let relation = self.relation.as_mut().ok_or_else(target::absent)?;
        for (from, to) in stored {
            self.db.rename_column(relation, from, to)?;
            views::rename_in_view(&self.db, binding, relation, from, to)?;
        }
        *relation = self.db.reopen(&relation.name)?;
        self.ledger
            .iter()
            .try_for_each(|ledger| ledger.family.rename_logged(binding, logged))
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

    fn edit_other_heads(&self, edit: impl Fn(&mut Head)) -> Result<()> {
        let (db, own) = (&self.db, self.relation.as_ref().map(|it| it.oid));
        let edited = |ledger: &PgLedger| {
            let mut head = ledger.head().clone();
            edit(&mut head);
            (head != *ledger.head()).then_some(head)
        };
        for (target, ledger) in PgLedger::all(db)? {
            if Some(target.oid) == own || edited(&ledger).is_none() {
                continue;
            }
            // A call that is under way would save the head that it found.
            db.lock_against_writers(target.oid)?;
            db.reading_as(target.owner, || {
                let Some(ledger) = PgLedger::find(db, target.oid)? else {
                    return Ok(());
                };
                edited(&ledger).map_or(Ok(()), |head| ledger.save(&head))
            })?;
        }
        Ok(())
    }
}
