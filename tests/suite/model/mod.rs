//! The model-based test: random stories of loads and of everything that happens around them.
//!
//! `SCD2_SEED=7` plays one story, `SCD2_SEEDS=100000` that many, and `SCD2_MINUTES=30` as many as fit.
//! A failure is shrunk, and written to `target/model-failure-SEED.yaml` as a scenario.

mod delivery;
mod flaws;
mod history;
mod load;
mod mends;
mod oracle;
mod run;
mod source;
mod spec;
mod story;
mod uses;

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::support::{Database, Session, Way, root};
use oracle::Tally;
use story::Story;

/// So many stories have some of everything.
const FAIR_SAMPLE: u64 = 100;

#[test]
fn stories_on_core() {
    tell(0..180, None);
}

#[test]
fn stories_on_postgres() {
    tell(1_000_000..1_000_032, Some(&mut Database::create()));
}

#[test]
fn stories_on_the_extension_and_a_connection_in_turns() {
    tell(
        2_000_000..2_000_024,
        Some(&mut Database::reached_by(Way::InTurns)),
    );
}

fn tell(seeds: Range<u64>, mut session: Option<&mut Session>) {
    let setting = |name| Some(std::env::var(name).ok()?.parse::<u64>().unwrap());
    let deadline =
        setting("SCD2_MINUTES").map(|minutes| Instant::now() + Duration::from_secs(60 * minutes));
    let seeds = match (setting("SCD2_SEED"), setting("SCD2_SEEDS")) {
        (Some(first), count) if count.is_some() || deadline.is_none() => {
            first..first + count.unwrap_or(1)
        }
        (first, _) if deadline.is_some() => first.unwrap_or(seeds.start)..u64::MAX,
        (_, count) => seeds.start..count.map_or(seeds.end, |count| seeds.start + count),
    };
    let mut tally = Tally::default();
    for seed in seeds.take_while(|_| deadline.is_none_or(|deadline| Instant::now() < deadline)) {
        let story = Story::random(seed);
        if run::play(&story, session.as_deref_mut(), &mut tally).is_err() {
            report(seed, &shrink(story, &mut session), session);
        }
        tally.stories += 1;
    }
    eprintln!("{tally}");
    if tally.stories >= FAIR_SAMPLE {
        tally.must_be_thorough();
    }
}

/// A story that still fails, and no longer does with any one thing taken out.
fn shrink(mut story: Story, session: &mut Option<&mut Session>) -> Story {
    // Shrinking is far quicker in memory, unless only Postgres goes wrong.
    let needs_postgres = run::play(&story, None, &mut Tally::default()).is_ok();
    let mut fails = |story: &Story| {
        run::play(
            story,
            session.as_deref_mut().filter(|_| needs_postgres),
            &mut Tally::default(),
        )
        .is_err()
    };
    // What could not be taken out a moment ago is tried last.
    let mut tried = 0;
    loop {
        let mut simpler = Vec::from_iter(story.simpler().into_iter().enumerate());
        let hopeless = tried.min(simpler.len());
        simpler.rotate_left(hopeless);
        match simpler.into_iter().find(|(_, it)| fails(it)) {
            Some(found) => (tried, story) = found,
            None => return story,
        }
    }
}

fn report(seed: u64, story: &Story, session: Option<&mut Session>) -> ! {
    let (error, steps) =
        run::play(story, session, &mut Tally::default()).expect_err("the story fails");
    let path = root().join(format!("target/model-failure-{seed}.yaml"));
    let about = serde_json::json!(error.root_cause().to_string().lines().next());
    std::fs::write(
        &path,
        format!("title: Story {seed}\nabout: {about}\n{steps}"),
    )
    .unwrap();
    panic!(
        "{steps}\n{error:#}\nThe scenario is in {}. Repeat it with SCD2_SEED={seed}",
        path.display()
    );
}
