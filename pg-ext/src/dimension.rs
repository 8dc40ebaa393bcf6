//! A target and its event log, bound to a spec and ready to be read and written.

use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::load::Key;

use crate::cells::{Cell, Columns, Cx, Row};
use crate::companion::Ledger;
use crate::groups::Groups;
use crate::pg::{Relation, Spi};
use crate::table::Table;

pub struct Dimension<'a> {
    pub columns: Columns<'a>,
    pub target: Table,
    pub log: Option<Table>,
}

impl<'a> Dimension<'a> {
    pub fn new(
        spi: Spi,
        columns: Columns<'a>,
        target: Relation,
        ledger: Option<&Ledger>,
        is_altered: bool,
    ) -> Result<Self> {
        let binding = columns.binding;
        let own = |column: usize| is_altered.then(|| binding.columns[column].name.as_str());
        let log = binding.log.as_ref().zip(
            ledger
                .map(|it| it.event_log(binding))
                .transpose()?
                .flatten(),
        );
        let log = log
            .map(|(log, relation)| {
                Table::new(spi, &columns, relation, &log.columns, |it| {
                    own(it).or(binding.logged_name(it))
                })
            })
            .transpose()?;
        Ok(Self {
            target: Table::new(spi, &columns, target, &binding.writable(), |it| {
                own(it).or(binding.stored_name(it))
            })?,
            log,
            columns,
        })
    }

    /// For work that has no source.
    pub fn of_target(
        spi: Spi,
        binding: &'a Binding,
        target: &Relation,
        ledger: Option<&Ledger>,
    ) -> Result<Self> {
        Self::new(
            spi,
            Columns::new(spi, binding, Some(target), None)?,
            target.clone(),
            ledger,
            false,
        )
    }

    /// The versions and events of each of `keys`.
    pub fn fetch<'b>(&self, cx: &'b Cx<'b>, keys: &[&Row<'b>]) -> Result<Vec<Key<Cell<'b>>>> {
        let mut logged = self
            .log
            .as_ref()
            .map(|log| log.fetch(cx, keys))
            .transpose()?
            .into_iter()
            .flatten();
        let key = |stored| Key {
            incoming: Vec::new(),
            stored,
            logged: logged.next().unwrap_or_default(),
        };
        Ok(self.target.fetch(cx, keys)?.into_iter().map(key).collect())
    }

    pub fn mark_all_keys(&self, groups: &mut Groups) -> Result<()> {
        self.target.scan(
            &self.columns,
            &self.columns.binding.key,
            ("true", &[]),
            |key| {
                groups.mark((0..).map(|index| key.get(index)), None);
                Ok(())
            },
        )
    }
}
