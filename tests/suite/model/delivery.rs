//! What a source sends, and what it keeps of that.

use std::collections::BTreeMap;

use super::source::{MARKER, Row, Source, region};
use super::story::{ATTRIBUTES, Delivery, Input, Order, Role, When};

impl Source {
    /// Lets time pass and rows change. Gives each instant of the delivery in order, with its rows.
    pub fn deliver(&mut self, delivery: &Delivery) -> BTreeMap<i32, Vec<Row>> {
        let input = self.setting.input;
        let is_one = self.is_one_snapshot();
        let (loaded_up_to, mut extracts) = (self.newest, BTreeMap::new());
        self.deliveries += 1;
        for extract in delivery
            .extracts
            .iter()
            .take(if is_one { 1 } else { usize::MAX })
        {
            // A snapshot that is late, or comes with the whole archive, cannot bring a new column.
            let can_be_late =
                !self.is_snapshot() || (self.splices() && !self.has_changed && !self.is_adrift);
            let can_be_again = input != Input::DatedSnapshot
                && !(input == Input::Stacked && self.has_changed)
                && loaded_up_to >= self.horizon;
            let instant = match extract.when {
                _ if input == Input::Stacked && (delivery.resends || self.has_watermark()) => {
                    self.newest + 10
                }
                When::Late(steps)
                    if can_be_late && loaded_up_to - 5 * steps >= self.horizon.max(1) =>
                {
                    loaded_up_to - 5 * steps
                }
                When::Again if can_be_again && loaded_up_to > 0 => loaded_up_to,
                _ => self.newest.max(self.horizon) + 10,
            };
            if extracts.contains_key(&instant) || (extract.rows.is_empty() && !is_one) {
                continue;
            }
            let is_late = instant < self.newest;
            self.newest = self.newest.max(instant);
            let mut sent = extract.rows.clone();
            sent.iter_mut()
                .for_each(|it| it.rank *= i32::from(self.setting.order != Order::Time));
            sent.sort_by_key(|it| (it.key, it.rank));
            sent.dedup_by_key(|it| (it.key, it.rank));
            let rows = sent.iter().map(|sent| {
                let (mut values, mut time) = self.members[sent.key];
                if let Some((attribute, value)) = sent.edit {
                    values[attribute] = value;
                }
                if sent.edit.is_some()
                    || sent.is_touched
                    || time == 0
                    || input != Input::DatedSnapshot
                {
                    time = instant;
                }
                if !is_late {
                    self.members[sent.key] = (values, time);
                }
                let marker = sent
                    .marker
                    .filter(|&it| input == Input::Changes && self.attributes[it].is_in_source);
                // A hash would otherwise vouch for values that a neighbour was loaded without.
                let is_unique = marker.is_some()
                    || instant <= loaded_up_to
                    || self.setting.order != Order::Time;
                let content = format!(
                    "{values:?}{}",
                    if is_unique {
                        format!("{instant}/{}/{marker:?}", sent.rank)
                    } else {
                        String::new()
                    }
                );
                for (value, attribute) in values.iter_mut().zip(&self.attributes) {
                    value.take_if(|_| !attribute.is_in_source);
                }
                let is_deletion = sent.is_deletion && input == Input::Changes;
                let lag = 7 * sent.rank * i32::from(self.setting.order == Order::Position);
                let born = match marker == Some(0) && !self.setting.is_dialect {
                    true => Some(MARKER),
                    false => (self.knows_births || instant + lag > 10 * sent.key as i32)
                        .then_some(sent.key as u8),
                };
                Row {
                    key: sent.key,
                    instant,
                    time,
                    rank: sent.rank,
                    arrival: self.deliveries,
                    born: born.filter(|_| self.has_fixed()),
                    values,
                    is_deletion,
                    marker,
                    content,
                }
            });
            extracts.insert(instant, Vec::from_iter(rows));
        }
        self.is_adrift &= extracts.is_empty();
        let rows = extracts.values().flatten();
        self.regions = rows.map(|row| (row.instant, region(row.key))).collect();
        extracts
    }

    /// Takes out of old extracts the columns that came after their time, and lists them.
    pub fn strip(&self, extracts: &mut BTreeMap<i32, Vec<Row>>) -> Vec<usize> {
        let newest = extracts.keys().last().copied();
        let came_later = |&it: &usize| newest.is_some() && newest < self.attributes[it].added_at;
        let lacking = Vec::from_iter((0..ATTRIBUTES).filter(came_later));
        for row in extracts.values_mut().flatten() {
            row.marker.take_if(|it| lacking.contains(it));
            lacking.iter().for_each(|&it| row.values[it] = None);
        }
        lacking
    }

    /// Keeps what was delivered, and gives the earlier rows that the source still holds.
    pub fn archive(&mut self, extracts: &BTreeMap<i32, Vec<Row>>) -> Vec<Row> {
        let (input, new) = (
            self.setting.input,
            Vec::from_iter(extracts.values().flatten()),
        );
        let is_replaced = |old: &Row| match input {
            Input::Stacked => extracts.contains_key(&old.instant),
            Input::Snapshot | Input::DatedSnapshot => new.iter().any(|it| it.key == old.key),
            _ => (new.iter())
                .any(|it| (it.key, it.instant, it.rank) == (old.key, old.instant, old.rank)),
        };
        let mut earlier = self.archive.clone();
        self.archive.retain(|old| !is_replaced(old));
        // A table that is only added to has a row's replacement beside it.
        if !(self.has_watermark() && input == Input::Changes) {
            earlier.clone_from(&self.archive);
        }
        let roles = self.roles();
        for mut row in new.into_iter().cloned() {
            // Behind a watermark, a row that gained a value would get a new mark.
            for attribute in
                (0..ATTRIBUTES).filter(|&it| roles[it] == Role::Ignore && self.has_watermark())
            {
                row.values[attribute] = None;
                row.marker.take_if(|it| *it == attribute);
            }
            self.archive.push(row);
        }
        earlier
    }
}
