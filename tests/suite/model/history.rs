//! A target's rows as versions, whatever their names, types and layout.

use anyhow::{Result, ensure};

use super::source::{Named, OPEN_END, Source, Values};
use crate::hosts::{Cell, Table};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub key: usize,
    pub from: i32,
    pub to: Option<i32>,
    pub is_tombstone: bool,
    pub values: Values,
    pub is_inferred: bool,
    pub id: Option<i32>,
    /// The fixed column.
    pub born: Option<u8>,
    /// The surrogate key of its parent.
    pub parent: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History(pub Vec<Version>);

impl History {
    /// Fails if a key's versions overlap, or one is empty.
    pub fn read(table: &Table, source: &Source) -> Result<Self> {
        let version = |row: &Vec<Cell>| {
            let cell = |name: &str| row[table.position(name).ok()?].as_deref();
            let number = |name: &str| cell(name).map(|text| text.parse::<i32>().unwrap());
            let is_set = |name: &str| cell(name).is_some_and(|text| text.starts_with('t'));
            let stored = |column: &Named| number(column.stored.as_ref()?);
            let end = number("valid_to").filter(|&end| end != OPEN_END);
            Version {
                key: stored(&source.key).unwrap() as usize,
                from: number("valid_from")
                    .or_else(|| stored(&source.time))
                    .unwrap(),
                to: end.map(|end| end + i32::from(source.setting.inclusive_end)),
                is_inferred: is_set("is_inferred"),
                id: number("version_id"),
                born: number("born").map(|it| it as u8),
                parent: number("boss_id"),
                is_tombstone: is_set("is_deleted"),
                values: source
                    .attributes
                    .each_ref()
                    .map(|it| stored(&it.column).map(|it| it as u8)),
            }
        };
        let mut versions: Vec<_> = table.rows.iter().map(version).collect();
        versions.sort();
        for index in 0..versions.len() {
            let next = versions
                .get(index + 1)
                .filter(|next| next.key == versions[index].key);
            let next = next.map(|next| next.from);
            let version = &mut versions[index];
            if !source.has_intervals() {
                version.to = next;
            }
            let end = version.to.unwrap_or(i32::MAX);
            ensure!(
                version.from < end && next.is_none_or(|next| end <= next),
                "a broken timeline at {version:?}"
            );
        }
        Ok(Self(versions))
    }

    pub fn at(&self, key: usize, time: i32) -> Option<&Version> {
        let holds =
            |it: &&Version| it.key == key && it.from <= time && it.to.is_none_or(|to| time < to);
        self.0
            .iter()
            .find(holds)
            .filter(|version| !version.is_tombstone)
    }

    pub fn of(&self, key: usize) -> &[Version] {
        let before = |key| self.0.partition_point(|it| it.key < key);
        &self.0[before(key)..before(key + 1)]
    }

    pub fn newest(&self, key: usize) -> Option<&Version> {
        self.of(key).last()
    }

    /// When a key's versions start and end, in order.
    pub fn bounds(&self, key: usize) -> impl Iterator<Item = i32> {
        self.of(key)
            .iter()
            .flat_map(|it| [Some(it.from), it.to])
            .flatten()
    }

    pub fn starts(&self, key: usize, time: i32) -> bool {
        self.at(key, time)
            .is_some_and(|version| version.from == time)
    }

    /// Less the inferred members that no row filled in, and the tombstones that closed them.
    pub fn loaded(mut self) -> Self {
        let mut member = None;
        self.0.retain(|it| {
            let is_unfilled = it.is_inferred || (it.is_tombstone && member == Some(it.key));
            member = is_unfilled.then_some(it.key);
            !is_unfilled
        });
        self
    }

    /// What it says from this time on.
    pub fn since(mut self, time: i32) -> Self {
        self.0.retain(|it| it.to.is_none_or(|to| to > time));
        self.0.iter_mut().for_each(|it| it.from = it.from.max(time));
        self
    }

    /// With each key's first start moved to this one.
    pub fn starting(mut self, start: i32) -> Self {
        self.0
            .chunk_by_mut(|a, b| a.key == b.key)
            .for_each(|of_key| of_key[0].from = start);
        self
    }
}
