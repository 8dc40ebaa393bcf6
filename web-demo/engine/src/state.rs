//! The dimension after a step. A step leaves it as it is, and makes another.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use scd2_core::Result;
use scd2_core::memory::Dimension;
use scd2_core::results::{DiffRow, PlanRow};
use scd2_core::rules::load::Counts;
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::marks::Marked;
use crate::problem::Problem;
use crate::shown::Shown;
use crate::snapshot::Snapshot;

/// What came of a step.
#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Done {
    /// Set when it was refused, which leaves the table as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(optional, type = "Record<string, number>")]
    pub counts: Option<AllCounts>,
    pub warnings: Vec<String>,
    pub rejects: Vec<Rejected>,
    pub fixes: Vec<String>,
    pub sources: Vec<SourceRead>,
    /// The load that it made or, for an undo, the earliest that it took back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_id: Option<i64>,
}

#[derive(Default, Serialize)]
pub struct AllCounts {
    #[serde(flatten)]
    pub counts: Counts,
    pub rejected: u64,
    /// Rows that a watermark kept out.
    pub held: u64,
    /// Rows that left a feed's log.
    pub pruned: u64,
}

#[derive(Serialize, Tsify)]
pub struct Rejected {
    pub line: u64,
    pub message: String,
}

#[derive(Serialize, Tsify)]
pub struct SourceRead {
    pub rows: usize,
    /// What the command would be given as `--type`.
    pub types: Vec<(String, String)>,
    /// The type that each of its columns was read as.
    pub columns: Vec<String>,
}

/// The last answer to a costly question, for turning its pages.
pub struct Last<Question, Answer>(RefCell<Option<(Question, Rc<Answer>)>>);

impl<Question: PartialEq, Answer> Last<Question, Answer> {
    pub fn to(
        &self,
        question: Question,
        ask: impl FnOnce(&Question) -> Result<Answer>,
    ) -> Result<Rc<Answer>> {
        if let Some((_, answer)) = self.0.borrow().as_ref().filter(|it| it.0 == question) {
            return Ok(answer.clone());
        }
        let answer = Rc::new(ask(&question)?);
        self.0.replace(Some((question, answer.clone())));
        Ok(answer)
    }
}

#[derive(PartialEq)]
pub struct Between {
    pub from: String,
    pub to: Option<String>,
}

#[wasm_bindgen]
pub struct State {
    pub(crate) dimension: Dimension,
    pub(crate) done: Done,
    /// What the step decided, key by key.
    pub(crate) plan: Vec<PlanRow<Shown>>,
    snapshot: OnceCell<Rc<Snapshot>>,
    marked: OnceCell<Marked>,
    pub(crate) held: Last<String, Vec<bool>>,
    pub(crate) differences: Last<Between, Vec<DiffRow<Shown>>>,
}

impl State {
    pub(crate) fn of(dimension: Dimension) -> Self {
        Self {
            dimension,
            done: Done::default(),
            plan: Vec::new(),
            snapshot: OnceCell::new(),
            marked: OnceCell::new(),
            held: Last(RefCell::new(None)),
            differences: Last(RefCell::new(None)),
        }
    }

    pub(crate) fn snapshot(&self) -> Result<Rc<Snapshot>> {
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot.clone());
        }
        let snapshot = Snapshot::of(&self.dimension)?;
        Ok(self.snapshot.get_or_init(|| Rc::new(snapshot)).clone())
    }

    /// `before` is the same on every call.
    pub(crate) fn marked(&self, before: &Self) -> Result<&Marked> {
        if let Some(marked) = self.marked.get() {
            return Ok(marked);
        }
        let marked = Marked::new(&before.snapshot()?, self.snapshot()?);
        Ok(self.marked.get_or_init(|| marked))
    }
}
