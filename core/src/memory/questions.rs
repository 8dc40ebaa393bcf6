//! The calls that only read a dimension in memory.

use super::data::{Contents, Data, Ending};
use super::dimension::Dimension;
use super::shaped::Shaped;
use super::source::Table;
use super::view::{Key, KeyTimeline, Span};
use crate::binding::{Binding, Role};
use crate::engine::{self, KnownAt, Rejects, Showing};
use crate::results::{DiffRow, HistoryRow, PlanRow, Present, ViolationRow};
use crate::rules::history::require_versions;
use crate::rules::load::AsOf;
use crate::rules::undo::no_such_load;
use crate::store::{Ledger, Part};
use crate::{Field, Result, Spec, Value};
use std::rc::Rc;

impl Dimension {
    /// Integrity violations and stale hashes; none when the table is sound.
    pub fn check<P: Present<Value>>(&self, present: &P) -> Result<Vec<ViolationRow<P::Value>>> {
        let mut rows = Vec::new();
        self.on_target(Ending::RollBack, 0, |store| {
            store.check(&mut |cx, key, found| {
                ViolationRow::new(present, cx, key, found).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }

    /// Each key that differs between two times; or without the second, between one and the open versions.
    pub fn diff<P: Present<Value>>(
        &self,
        from: &AsOf,
        to: Option<&AsOf>,
        present: &P,
    ) -> Result<Vec<DiffRow<P::Value>>> {
        let mut rows = Vec::new();
        self.on_target(Ending::RollBack, 0, |store| {
            store.diff(from, to, &mut |cx, it| {
                DiffRow::new(present, cx, &it).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }

    /// The plan of a load whose revisions are kept; by default, of the newest that changed something.
    pub fn changes<P: Present<Value>>(
        &self,
        load_id: Option<i64>,
        present: &P,
    ) -> Result<Vec<PlanRow<P::Value>>> {
        let mut rows = Vec::new();
        self.on_target(Ending::RollBack, 0, |store| {
            store.changes(load_id, &mut |cx, step| {
                PlanRow::new(present, cx, &step).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }

    /// The source rows that a load set aside; by default, the newest.
    pub fn rejects(&self, load_id: Option<i64>) -> Result<Rejects> {
        self.on_target(Ending::RollBack, 0, |store| engine::rejects(store, load_id))
    }

    /// What each load and undo did to a key, given as `{"column": value}`, as far back as the revisions go.
    ///
    /// ```
    /// use scd2_core::results::AsJson;
    /// use serde_json::json;
    ///
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// dimension.apply(&day("Bergen"), &LoadArguments::as_of("2024-02-01"))?;
    /// let story = dimension.history(&json!({"id": 1}), &AsJson)?;
    /// assert_eq!(Vec::from_iter(story.iter().map(|it| it.action)), ["added", "versioned"]);
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn history<P: Present<Value>>(
        &self,
        key: &serde_json::Value,
        present: &P,
    ) -> Result<Vec<HistoryRow<P::Value>>> {
        let mut rows = Vec::new();
        self.on_target(Ending::RollBack, 0, |store| {
            store.history(key, &mut |cx, it| {
                HistoryRow::new(present, cx, it).map(|row| rows.push(row))
            })
        })?;
        Ok(rows)
    }

    /// [`Dimension::table`] as this load left it, in today's columns. Fails if its revisions are gone.
    ///
    /// ```
    /// # use scd2_core::memory::{Dimension, LoadArguments, Table};
    /// # use scd2_core::{Field, SqlType};
    /// # let day = |city: &str| [Table::new(vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)], vec![vec![1.into(), city.into()]])];
    /// let mut dimension = Dimension::new("key: id")?;
    /// dimension.apply(&day("Oslo"), &LoadArguments::as_of("2024-01-01"))?;
    /// let then = dimension.table();
    /// dimension.apply(&day("Bergen"), &LoadArguments::as_of("2024-02-01"))?;
    /// assert_eq!(dimension.known_at(1)?, then);
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn known_at(&self, load_id: i64) -> Result<Table> {
        let load = self
            .data
            .load(load_id)
            .ok_or_else(|| no_such_load(load_id))?;
        self.table_at(KnownAt::Call(load.batch.unwrap_or(-1)))
    }

    /// The same, for any earlier state.
    pub fn table_at(&self, known_at: KnownAt) -> Result<Table> {
        self.as_known_at(known_at).map(|it| it.table())
    }

    /// A dimension that has only the table as it was then, for asking about times.
    pub fn as_known_at(&self, known_at: KnownAt) -> Result<Self> {
        let Some(target) = self.target() else {
            return Ok(self.fork());
        };
        let then = Shaped::empty(Part::Target, target.form);
        let request = Showing {
            known_at: Some(known_at),
            ..Showing::default()
        };
        self.on_target(Ending::RollBack, 0, |store| {
            engine::show(store, &request, |_, row| {
                then.rows.borrow_mut().insert(row[..then.form.width].into());
                Ok(())
            })
        })?;
        then.rows.borrow_mut().commit();
        let contents = Contents {
            head: self.ledger().head().clone(),
            parts: [Some(then), None, None, None],
            ..Contents::default()
        };
        Ok(Self::of(Rc::new(Data {
            contents: contents.into(),
            ..Data::default()
        })))
    }

    /// The columns of [`Dimension::table`], with their roles. Empty before the first load.
    pub fn columns(&self) -> Vec<(Field, Role)> {
        self.target().map(|it| it.roles()).unwrap_or_default()
    }

    /// Every row, in order of key and start. Under `layout.table_suffix`, as the view shows them.
    pub fn table(&self) -> Table {
        self.target().map(|it| it.table()).unwrap_or_default()
    }

    /// Each key's versions as intervals, in the order of [`Dimension::table`].
    pub fn timelines(&self) -> Result<Vec<KeyTimeline>> {
        let mut timelines = Vec::new();
        self.each_timeline(|key, spans| {
            let (key, versions) = (key.members(), spans.collect());
            timelines.push(KeyTimeline { key, versions });
        })?;
        Ok(timelines)
    }

    /// The same, one key at a time.
    pub fn each_timeline(
        &self,
        visit: impl FnMut(Key<'_>, &mut dyn Iterator<Item = Span>),
    ) -> Result<()> {
        self.read(|target, binding| target.each_timeline(binding, visit))
    }

    /// The positions in [`Dimension::table`] of the versions that hold at a time; or with none, of the open ones.
    pub fn as_of(&self, time: Option<&AsOf>) -> Result<Vec<usize>> {
        self.read(|target, binding| {
            require_versions(binding)?;
            target.held(
                binding,
                time.map(|it| it.resolve(binding, "time")).transpose()?,
            )
        })
    }

    fn read<T: Default>(&self, read: impl FnOnce(&Shaped, &Rc<Binding>) -> Result<T>) -> Result<T> {
        let Some(target) = self.target() else {
            return Ok(T::default());
        };
        let shape = self.ledger().head().remembered.state.shape.clone();
        let binding =
            Binding::of_target(Spec::parse(&self.spec())?, &target.fields(), shape.as_ref())?;
        read(&target, &Rc::new(binding))
    }
}
