//! Taking a key through a stream, which gives it the history that a snapshot after each transaction would have.

use std::sync::Arc;

use super::Load;
use super::decide::KeyLoad;
use super::following::{Following, Streamed};
use crate::data::row::{Cell, Row, copy};
use crate::data::stream::{Change, Stream};
use crate::data::time::Time;
use crate::rules::host::Host;
use crate::rules::source_row::SourceRow;
use crate::rules::timeline::Timeline;
use crate::rules::timeline::snapshot::{Effect, When};
use crate::{Field, Result};

impl Load<'_> {
    /// Makes it a follower's load of a source with these fields. `newest` is the last instant loaded.
    pub fn follow(&mut self, following: &Following, fields: &[Field], newest: Option<Time>) {
        self.state.is_followed = true;
        let Following::Stream(stream) = following else {
            return;
        };
        let binding = self.binding;
        let fed = |field: &Field| {
            let is_fed = |&it: &usize| binding.source_name(0, it) == Some(&field.name);
            (0..binding.columns.len()).filter(is_fed).collect()
        };
        self.streamed = Some(Streamed {
            stream: stream.clone(),
            fed: fields.iter().map(fed).collect(),
            incomplete: 0,
            is_all_new: stream.first_time() > newest,
        });
    }

    pub fn stream(&self) -> Option<&Arc<Stream>> {
        self.streamed.as_ref().map(|it| &it.stream)
    }
}

/// A key as one change left it.
struct Changed<C> {
    time: Time,
    /// `None` if it is absent.
    row: Option<Row<C>>,
}

impl<C: Cell, H: Host<Cell = C>> KeyLoad<'_, '_, H> {
    /// Takes the key through its rows, which are in the stream's order, and the truncations among them.
    pub(super) fn take_stream(
        &mut self,
        timeline: &mut Timeline<'_, H>,
        stream: &Stream,
        rows: Vec<SourceRow<C>>,
    ) -> Result<()> {
        let (sent, mut edits) = (rows.len() as u64, 0);
        let mut rows = rows.into_iter().map(|(_, row)| row).peekable();
        let (mut last, mut truncation) = (None::<Changed<C>>, stream.truncation_after(0));
        loop {
            let next = match rows.next_if(|it| truncation.is_none_or(|at| it.address.row < at)) {
                Some(row) => {
                    truncation = stream.truncation_after(row.address.row);
                    let before = match &last {
                        Some(last) => last.row.as_ref(),
                        None => timeline.live().map(|it| &it.row),
                    };
                    Some(self.changed_by(stream, row, before))
                }
                // Until the key has another row, further truncations find it gone.
                None => truncation.take().map(|number| Changed {
                    time: stream.time(number),
                    row: None,
                }),
            };
            let time = next.as_ref().map(|it| it.time);
            // Only what a transaction leaves is a state.
            if let Some(left) =
                std::mem::replace(&mut last, next).filter(|it| Some(it.time) != time)
            {
                edits += u64::from(self.commit(timeline, left)? == Effect::Edited);
            }
            if last.is_none() {
                self.verdicts.unchanged += sent.saturating_sub(edits);
                return Ok(());
            }
        }
    }

    /// Fills in what a row leaves out. With nothing to take that from, the key is absent rather than wrong.
    fn changed_by(
        &mut self,
        stream: &Stream,
        mut row: Row<C>,
        before: Option<&Row<C>>,
    ) -> Changed<C> {
        let number = std::mem::take(&mut row.address).row;
        let (time, mut is_whole) = (stream.time(number), true);
        let (Change::Row { omitted }, Some(streamed)) =
            (stream.change(number), &mut self.load.streamed)
        else {
            return Changed { time, row: None };
        };
        for columns in omitted.iter().map(|&field| &streamed.fed[field]) {
            match before {
                Some(before) => copy(columns, before, &mut row),
                None => is_whole &= columns.is_empty(),
            }
        }
        streamed.incomplete += u64::from(!is_whole);
        Changed {
            time,
            row: is_whole.then_some(row),
        }
    }

    fn commit(&self, timeline: &mut Timeline<'_, H>, state: Changed<C>) -> Result<Effect> {
        let (own, as_of) = (None, Some(state.time));
        match (state.row, self.cx.binding.spec.missing_ending()) {
            (Some(row), _) => timeline.observe(row, When { own, as_of }),
            (None, Some(ending)) => timeline.delete(When { own, as_of }, ending),
            (None, None) => Ok(Effect::None),
        }
    }
}
