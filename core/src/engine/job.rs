//! One call's work on a dimension's tables.

use std::cell::Cell;
use std::rc::Rc;

use crate::Result;
use crate::binding::Binding;
use crate::rules::load::AuditValues;
use crate::store::{Carrier, Environment, Limits, Opening, Store, Tables};

const ROWS_BETWEEN_REPORTS: u64 = 1 << 12;

pub(super) struct Job<T> {
    pub binding: Rc<Binding>,
    pub tables: T,
    pub environment: Rc<dyn Environment>,
    pub limits: Limits,
    phase: Cell<Option<&'static str>>,
    rows_done: Cell<u64>,
}

impl<T: Tables> Job<T> {
    pub fn new(binding: &Rc<Binding>, tables: T, environment: Rc<dyn Environment>) -> Self {
        Self {
            binding: binding.clone(),
            tables,
            limits: environment.limits(),
            environment,
            phase: Cell::new(None),
            rows_done: Cell::new(0),
        }
    }

    /// For work on the revisions of loads that may have had another spec.
    pub fn on_revisions(store: &mut impl Store<Tables = T>, binding: &Rc<Binding>) -> Result<Self> {
        store.fit_companions(binding)?;
        let opening = Opening {
            with_revisions: true,
            ..Opening::default()
        };
        let tables = store.open(binding, opening)?;
        Ok(Self::new(binding, tables, store.environment()))
    }

    /// For work that starts now.
    pub fn audit(&self, run_id: Option<i64>) -> AuditValues {
        let now = self.environment.clock();
        AuditValues { run_id, now }
    }

    pub fn keys_equal_by_bytes(&self) -> bool {
        let mut key = self.binding.key.iter();
        key.all(|&column| self.tables.carrier().equals_by_bytes(column))
    }

    pub fn enter(&self, phase: &'static str) {
        self.phase.set(Some(phase));
        self.rows_done.set(0);
        self.environment.show_progress(phase, 0);
    }

    #[inline]
    pub fn advance(&self, rows: u64) {
        let (before, now) = (self.rows_done.get(), self.rows_done.get() + rows);
        self.rows_done.set(now);
        if before / ROWS_BETWEEN_REPORTS != now / ROWS_BETWEEN_REPORTS
            && let Some(phase) = self.phase.get()
        {
            self.environment.show_progress(phase, now);
        }
    }
}
