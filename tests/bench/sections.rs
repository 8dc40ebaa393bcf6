//! The sections that compare scd2 with something else.

use std::process::Command;

use crate::options::Options;
use crate::peers::Peer;
use crate::race::{Race, Times};
use crate::report::{count, median, ratio, row, seconds, table, table_of_nights};
use crate::shape::{ATTRIBUTES, Shape};
use crate::stage::{Stage, settle, time};
use crate::support::{root, run};

/// scd2, and those of the rivals that the options name.
pub fn peers(options: &Options, rivals: &[Peer]) -> Vec<Peer> {
    let is_chosen = |peer: &&Peer| **peer != Peer::Scd2 && options.peers.contains(&peer.name());
    [&Peer::Scd2]
        .into_iter()
        .chain(rivals.iter().filter(is_chosen))
        .copied()
        .collect()
}

pub fn speed_ups(ours: &Times, theirs: &Times) -> Vec<String> {
    theirs
        .iter()
        .zip(ours)
        .map(|(theirs, ours)| ratio(*theirs, *ours))
        .collect()
}

pub fn headline(stage: &mut Stage, options: &Options) {
    let peers = peers(options, &Peer::ALL);
    let race = Race {
        shape: &Shape::plain(),
        peers: &peers,
        rows: options.rows,
    };
    let results: Vec<_> = peers
        .iter()
        .copied()
        .zip(race.medians(stage, options.runs))
        .collect();

    let rows = count(options.rows);
    table_of_nights(&format!("Seconds to load {rows} rows:"));
    for (peer, times) in &results {
        let label = match peer {
            Peer::Floor => "Floor: copy and index, then only read both tables",
            _ => peer.title(),
        };
        row(label, times.map(seconds));
    }
    if let [(_, ours), rivals @ ..] = results.as_slice()
        && !rivals.is_empty()
    {
        table_of_nights("scd2's speed as a multiple of each (above 1, scd2 is faster):");
        for (peer, times) in rivals {
            row(peer.title(), speed_ups(ours, times));
        }
    }
    if let Some(file) = &options.chart {
        let title = format!("Seconds to load {rows} rows (shorter is faster)");
        std::fs::write(root().join(file), crate::chart::draw(&title, &results)).unwrap();
    }
}

/// There are nine shapes and dbt loads each, so they get a fifth of the rows.
pub fn shapes(stage: &mut Stage, options: &Options) {
    let peers = peers(options, &[Peer::Dbt, Peer::Baseline]);
    let mut results = Vec::new();
    for shape in Shape::variants() {
        if !options.shapes.contains(&shape.name) {
            continue;
        }
        let is_large = shape.extra_columns > 0 || shape.closed_versions > 0;
        let rows = options.rows / if is_large { 20 } else { 5 };
        let race = Race {
            shape: &shape,
            peers: &peers,
            rows,
        };
        let times = if shape.stock_settings {
            race.medians(&mut Stage::start(&[]), options.runs)
        } else {
            race.medians(stage, options.runs)
        };
        results.push((format!("{}, {} rows", shape.title, count(rows)), times));
    }

    let rivals = peers[1..].iter().map(|peer| format!("{}'s", peer.title()));
    let rivals = rivals.collect::<Vec<_>>().join(" and ");
    table_of_nights(&format!(
        "Other shapes: scd2's seconds, and its speed as a multiple of {rivals}:"
    ));
    for (label, times) in results {
        let mut cells = times[0].map(seconds);
        for theirs in &times[1..] {
            for (cell, speed_up) in cells.iter_mut().zip(speed_ups(&times[0], theirs)) {
                *cell += &format!(" ({speed_up})");
            }
        }
        row(&label, cells);
    }
}

pub fn hash(stage: &mut Stage, options: &Options) {
    let rivals = [
        (
            "`scd2_row_hash(...)`",
            format!("scd2_row_hash({ATTRIBUTES})"),
        ),
        (
            "`md5(ROW(...)::text)`",
            format!("md5(ROW({ATTRIBUTES})::text)"),
        ),
        ("The scan alone", "active".to_owned()),
    ];
    let mut session = stage.workload(options.rows).connect();
    session.run("SET max_parallel_workers_per_gather = 0");
    settle(&mut session, "public", "src0");
    let mut times = rivals.each_ref().map(|_| Vec::new());
    for _ in 0..options.runs {
        for ((_, expression), times) in rivals.iter().zip(&mut times) {
            times.push(time(
                &mut session,
                &format!("SELECT count({expression}) FROM src0"),
            ));
        }
    }

    let times = times.map(median);
    let caption = format!(
        "Hashing 11 columns of {} rows on one core:",
        count(options.rows)
    );
    table(&caption, &["", "Seconds", "Speed as a multiple of md5's"]);
    for ((label, _), time) in rivals.iter().zip(times) {
        row(label, [seconds(time), ratio(times[1], time)]);
    }
}

/// Runs the benchmark of one of the JavaScript workspaces.
pub fn npm(workspace: &str) {
    run(Command::new("make").current_dir(root()).arg("wasm"));
    let arguments = ["run", "--silent", "bench", "--workspace", workspace];
    println!(
        "\n{}",
        run(Command::new("npm").current_dir(root()).args(arguments))
    );
}
