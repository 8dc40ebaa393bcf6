//! Watermarks: where a source is read from.

use super::{Comparison, Condition, Load};
use crate::binding::Binding;
use crate::binding::state::HeldMark;
use crate::data::canonical::Tag;
use crate::data::row::Cell;
use crate::data::time::{Axis, Time};
use crate::data::writers::Writers;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Lookback;
use crate::{Code, Error, Result, SqlType, Value};

impl Load<'_> {
    /// The clock, in the type of the watermark's column if that is a date or time.
    fn clock(&self) -> Option<(Axis, Time)> {
        let ty = &self.binding.columns[self.binding.watermark?].ty;
        let axis = Axis::of(ty).filter(|_| ty.is_calendar())?;
        Some(axis).zip(axis.cast(Tag::Timestamptz, self.audit.now, &self.binding.zone))
    }

    /// One mistyped year would otherwise hide every later row.
    pub(super) fn is_ahead_of_clock(&self, mark: &[u8]) -> bool {
        self.clock()
            .is_some_and(|(axis, now)| axis.read(mark, &self.binding.zone) > Some(now))
    }

    /// Forgets the marks that cannot be read from, and takes note of the first source's.
    pub(super) fn open_watermarks(&mut self) {
        let binding = self.binding;
        let mut marks = std::mem::take(&mut self.state.watermarks);
        let value = |mark: &str| {
            let ty = &binding.columns[binding.watermark?].ty;
            Some(Value::parse(mark, ty, &binding.zone).unwrap_or_else(|_| mark.into()))
        };
        marks.retain(|_, mark| {
            !binding.transition.is_new_watermark
                && value(mark).is_some_and(|it| !self.is_ahead_of_clock(it.canonical()))
        });
        self.state
            .held_marks
            .retain(|name, _| marks.contains_key(name));
        self.last_mark = marks
            .get(&binding.watermark_name(0))
            .and_then(|it| value(it));
        self.state.watermarks = marks;
        if binding.watermark.is_none() || binding.transition.is_new_watermark {
            self.state.unmended.clear();
        }
        self.unmoved.watermarks.clone_from(&self.state.watermarks);
        self.unmoved.held_marks.clone_from(&self.state.held_marks);
    }

    /// Puts the marks back if they would pass a row that was set aside. The next load reads a relation's again, but
    /// a file's come only with that file. Gives a warning if the marks wait for another than this load's.
    pub(super) fn wait_for_rejects(&mut self) -> Option<String> {
        let (has_rejects, unmended) = (self.rejects.rows > 0, &mut self.state.unmended);
        for name in self
            .rejects
            .files()
            .filter(|_| self.binding.watermark.is_some())
        {
            match has_rejects {
                true => unmended.insert(name.to_owned()),
                false => unmended.remove(name),
            };
        }
        if has_rejects || !unmended.is_empty() {
            self.state.watermarks = std::mem::take(&mut self.unmoved.watermarks);
            self.state.held_marks = std::mem::take(&mut self.unmoved.held_marks);
        }
        let name = unmended.first().filter(|_| !has_rejects)?;
        Some(format!(
            "the watermark stays until {name} is loaded with no rejects, or any file with `--override watermark: null`"
        ))
    }

    /// The mark below which nothing can turn up any more.
    fn safe_mark(&self, name: &str) -> Option<&String> {
        match self.state.held_marks.get(name) {
            Some(held) => held.safe.as_ref(),
            None => self.state.watermarks.get(name),
        }
    }

    /// What the rows of a source must meet to be read.
    pub fn unread_rows<H: Host>(
        &self,
        cx: &Context<'_, H>,
        source: usize,
    ) -> Result<Option<Condition<H::Cell>>> {
        let Some(column) = self.binding.watermark else {
            return Ok(None);
        };
        let lookback = lookback(self.binding, column)?;
        let Some(mark) = self.safe_mark(&self.binding.watermark_name(source)) else {
            return Ok(None);
        };
        let value = match lookback {
            None => Some(cx.host.parse(column, mark)?),
            Some(lookback) => looking_back(cx, column, mark, lookback)?,
        };
        Ok(value.map(|value| Comparison::AtLeast.of(column, value).or_null()))
    }

    /// What a value must meet to become a mark.
    pub fn fit_marks<H: Host>(&self, cx: &Context<'_, H>) -> Result<Option<Condition<H::Cell>>> {
        let Some((column, (axis, now))) = self.binding.watermark.zip(self.clock()) else {
            return Ok(None);
        };
        let now = cx.time_cell(column, axis, now)?;
        Ok(Some(Comparison::AtMost.of(column, now)))
    }

    /// Moves a source's mark once it has been read. `greatest` is the greatest fit value among its rows.
    /// `writers` is `None` for a source that no transaction can add to, such as a file.
    pub fn move_watermark<H: Host>(
        &mut self,
        cx: &Context<'_, H>,
        source: usize,
        greatest: Option<String>,
        writers: Option<Writers>,
    ) -> Result<()> {
        let Some(column) = self.binding.watermark else {
            return Ok(());
        };
        let is_below = |a: &str, b: &str| {
            let (a, b) = (cx.host.parse(column, a)?, cx.host.parse(column, b)?);
            Ok(!a.same(&b) && cx.host.compare(column, &a, &b).is_lt())
        };
        let name = self.binding.watermark_name(source);
        let safe = self.safe_mark(&name).cloned();
        let mark = match (self.state.watermarks.remove(&name), greatest) {
            (Some(old), Some(new)) if !is_below(&old, &new)? => old,
            (_, Some(mark)) | (Some(mark), None) => mark,
            (None, None) => return Ok(()),
        };
        let held = self.state.held_marks.remove(&name);
        if let Some(writers) = writers {
            let held = hold_back(&mark, safe, held, &writers, is_below)?;
            self.state
                .held_marks
                .extend(held.map(|it| (name.clone(), it)));
        }
        self.state.watermarks.insert(name, mark);
        Ok(())
    }
}

/// What a new mark must wait for, if it cannot be read from yet. `safe` and `held` are as the last load left them.
fn hold_back(
    mark: &str,
    mut safe: Option<String>,
    held: Option<HeldMark>,
    writers: &Writers,
    is_below: impl Fn(&str, &str) -> Result<bool>,
) -> Result<Option<HeldMark>> {
    let mut held = held.map(|held| held.after(writers));
    if let Some(ended) = held.take_if(|it| it.has_ended(writers)) {
        safe = Some(ended.mark);
    }
    // The transactions were listed after this value had come, so they are all that can add a lower one.
    let listed = match &writers.greatest {
        Some(greatest) if is_below(greatest, mark)? => greatest,
        _ => mark,
    };
    let next = HeldMark {
        safe: None,
        open: writers.greatest.is_some().then(|| writers.open.clone()),
        mark: match &safe {
            Some(safe) if is_below(listed, safe)? => safe.clone(),
            _ => listed.to_owned(),
        },
        looked_at: writers.looked_at,
    };
    if next.has_ended(writers) {
        (safe, held) = (Some(next.mark.clone()), None);
    }
    let held = held.unwrap_or(next);
    Ok((safe.as_deref() != Some(mark)).then_some(HeldMark { safe, ..held }))
}

impl HeldMark {
    /// With only the transactions that are still open.
    fn after(self, writers: &Writers) -> Self {
        let mut open = writers.open.clone();
        if let Some(before) = &self.open {
            if before.is_empty() {
                return self;
            }
            let may_be_prepared = before.iter().any(|it| !open.contains(it));
            open.retain(|it| {
                before.contains(it) || (may_be_prepared && writers.prepared.contains(it))
            });
        }
        Self {
            open: Some(open),
            looked_at: writers.looked_at,
            ..self
        }
    }

    /// Whether its transactions had all ended before the read that follows this listing.
    fn has_ended(&self, writers: &Writers) -> bool {
        self.open.as_ref().is_some_and(Vec::is_empty)
            && writers
                .snapshot_at
                .is_none_or(|snapshot| self.looked_at < snapshot)
    }
}

/// The spec's `lookback`, if it suits the watermark's column.
fn lookback(binding: &Binding, column: usize) -> Result<Option<Lookback>> {
    let Some(lookback) = binding.spec.lookback.as_deref().and_then(Lookback::parse) else {
        return Ok(None);
    };
    let (name, ty) = (&binding.columns[column].name, &binding.columns[column].ty);
    let hint = match lookback {
        Lookback::Number(_) if ty.is_number() => return Ok(Some(lookback)),
        Lookback::Microseconds(_) if ty.is_calendar() => return Ok(Some(lookback)),
        _ if ty.is_calendar() => "Give a span, such as 2 hours.",
        _ if ty.is_number() => "Give a number, such as 1000.",
        _ => "Only a number, a date or a time can be looked back from.",
    };
    let message = format!("lookback does not suit column \"{name}\", which is {ty}");
    Err(Error::new(Code::TypeMismatch, message)
        .at(binding.spec.place("lookback"))
        .hint(hint))
}

/// A mark less the lookback, rounded down. `None` if that is below all that its type holds.
fn looking_back<H: Host>(
    cx: &Context<'_, H>,
    column: usize,
    mark: &str,
    lookback: Lookback,
) -> Result<Option<H::Cell>> {
    const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
    let (ty, zone) = (&cx.binding.columns[column].ty, &cx.binding.zone);
    let earlier = match (lookback, Axis::of(ty)) {
        (Lookback::Microseconds(span), Some(axis)) => {
            let unit = match ty {
                SqlType::Date => MICROSECONDS_PER_DAY,
                _ => axis.step,
            };
            let steps = span.unsigned_abs().div_ceil(unit.unsigned_abs()) as i64;
            let time = axis.read(cx.host.parse(column, mark)?.canonical(), zone);
            let time = time.and_then(|it| it.checked_sub(steps.checked_mul(axis.step)?));
            time.map(|it| axis.sql_text(it, zone))
        }
        (Lookback::Number(number) | Lookback::Microseconds(number), _) => {
            let rounded_down = || Some(mark.parse::<f64>().ok()?.next_down().floor() as i128);
            let whole = mark.parse::<i128>().ok().or_else(rounded_down);
            whole.map(|it| it.saturating_sub(number.into()).to_string())
        }
    };
    let earlier = earlier.filter(|text| Value::parse(text, ty, zone).is_ok());
    earlier.map(|text| cx.host.parse(column, &text)).transpose()
}
