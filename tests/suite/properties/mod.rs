//! Seeded property tests. Each runs on core alone, and with fewer seeds on Postgres beside core.
//!
//! `SCD2_SEED=7` runs one seed, and `SCD2_SEEDS=100000` runs that many.

mod any_spec;
mod changes;
mod mends;
mod model;
mod repair;
mod snapshots;
mod undo;

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;

use crate::hosts::{Cell, Rig, Table};
use crate::support::{Database, Session, Way};

/// Declares a property's two tests.
macro_rules! property {
    ($name:ident) => {
        mod $name {
            #[test]
            fn on_core() {
                crate::properties::run(0..40, None, super::$name);
            }

            #[test]
            fn on_postgres() {
                crate::properties::run_on_postgres(super::$name);
            }
        }
    };
}
use property;

/// One seed's run of a property.
struct Trial<'a> {
    rng: Rng,
    session: Option<&'a mut Session>,
}

impl Trial<'_> {
    /// Runs `steps` on a new dimension. A failure comes with those steps as a scenario file.
    fn with_rig<T>(
        &mut self,
        spec: &str,
        existing: Option<&Table>,
        steps: impl FnOnce(&mut Rig, &mut Rng) -> Result<T>,
    ) -> Result<T> {
        let mut rig = Rig::new(self.session.as_deref_mut(), spec, existing);
        steps(&mut rig, &mut self.rng)
            .map_err(|error| anyhow::anyhow!("{error:#}\n\nafter\n{}", rig.transcript()))
    }
}

fn run_on_postgres(property: fn(&mut Trial) -> Result<()>) {
    run(1000..1010, Some(&mut Database::create()), property);
    run(
        2000..2005,
        Some(&mut Database::reached_by(Way::InTurns)),
        property,
    );
}

fn run(
    seeds: Range<u64>,
    mut session: Option<&mut Session>,
    property: fn(&mut Trial) -> Result<()>,
) {
    let setting = |name| Some(std::env::var(name).ok()?.parse::<u64>().unwrap());
    let seeds = match setting("SCD2_SEED") {
        Some(seed) => seed..seed + 1,
        None => setting("SCD2_SEEDS").map_or(seeds, |count| 0..count),
    };
    for seed in seeds {
        let mut trial = Trial {
            rng: Rng::with_seed(seed),
            session: session.as_deref_mut(),
        };
        if let Err(error) = property(&mut trial) {
            let thread = std::thread::current();
            let test = thread.name().unwrap_or_default();
            panic!("{error:#}\nRepeat it with: SCD2_SEED={seed} scripts/suite {test}");
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

fn cell(value: impl ToString) -> Cell {
    Some(value.to_string())
}

/// Splits items into consecutive batches of random sizes.
fn batches<T: Clone>(rng: &mut Rng, mut items: &[T]) -> Vec<Vec<T>> {
    let mut batches = Vec::new();
    while !items.is_empty() {
        let (batch, rest) = items.split_at(rng.usize(1..=items.len()));
        batches.push(batch.to_vec());
        items = rest;
    }
    batches
}
