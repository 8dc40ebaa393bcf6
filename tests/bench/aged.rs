//! A dimension through a year of nights, beside the hand-written SQL.

use crate::options::Options;
use crate::peers::{Load, Peer};
use crate::race::Race;
use crate::report::{count, median, ratio, row, seconds, table};
use crate::sections::peers;
use crate::shape::{Night, Shape};
use crate::stage::{Stage, reset, settle};
use crate::support::Session;

/// Each is timed as the median of the [`TIMED`] nights that end with it.
const MILESTONES: [u64; 6] = [10, 30, 100, 200, 300, 365];
const TIMED: u64 = 5;
/// Autovacuum would come by about this often.
const NIGHTS_BETWEEN_VACUUMS: u64 = 20;

/// Each night changes 1% of the keys: half of those are the same every night, and the rest take turns.
pub fn year(stage: &mut Stage, options: &Options) {
    let (shape, keys) = (Shape::plain(), options.rows / 10);
    let mut peers = peers(options, &[Peer::Baseline, Peer::Handwritten]);
    peers.insert(1, Peer::KeepingRevisions);
    let (database, folder) = (stage.workload(keys), tempfile::tempdir().unwrap());
    peers.iter().for_each(|it| reset(database, &it.schema()));
    database.run("DROP TABLE IF EXISTS aged; CREATE TABLE aged AS TABLE src0");

    let mut times = vec![Vec::new(); peers.len()];
    for night in 0..=MILESTONES[MILESTONES.len() - 1] {
        database.run(&format!(
            "UPDATE aged SET city = 'Night {night}' WHERE id % 200 IN (0, 1 + {night} % 199)"
        ));
        let date = database.value(&format!("SELECT date '2024-01-01' + {night}"));
        let is_timed = MILESTONES
            .iter()
            .any(|&it| night <= it && it < night + TIMED);
        let settles = is_timed || night % NIGHTS_BETWEEN_VACUUMS == 0;
        if settles {
            database.run("VACUUM ANALYZE aged");
        }
        let load = Load {
            shape: &shape,
            night: &Night {
                title: "",
                table: "aged",
                date: &date,
            },
            is_first: night == 0,
            folder: folder.path(),
        };
        for turn in (0..peers.len()).map(|turn| (turn + night as usize) % peers.len()) {
            if settles {
                settle(database, &peers[turn].schema(), "aged");
            }
            let seconds = peers[turn].load(database, &load);
            if is_timed {
                eprintln!("night {night}: {} {seconds:.3}", peers[turn].name());
                times[turn].push(seconds);
            }
        }
    }
    let race = Race {
        shape: &shape,
        peers: &peers,
        rows: keys,
    };
    race.check_histories(database, keys + 365 * (keys / 100));

    let titles = MILESTONES.map(|night| format!("Night {night}"));
    let titles = [""].into_iter().chain(titles.iter().map(String::as_str));
    let caption = format!("Seconds for {} keys, as they age:", count(keys));
    table(&caption, &Vec::from_iter(titles));
    let medians = |times: &Vec<f64>| {
        Vec::from_iter(times.chunks(TIMED as usize).map(|it| median(it.to_vec())))
    };
    let times = Vec::from_iter(times.iter().map(medians));
    for (peer, times) in peers.iter().zip(&times) {
        row(peer.title(), times.iter().copied().map(seconds));
    }
    for (peer, theirs) in peers.iter().zip(&times).skip(1) {
        let ratios = theirs.iter().zip(&times[0]).map(|(a, b)| ratio(*a, *b));
        row(&format!("scd2's speed against: {}", peer.title()), ratios);
    }
    space(database, &peers[..2]);
}

fn space(session: &mut Session, peers: &[Peer]) {
    table(
        "Megabytes by then, indexes included:",
        &["", "Target", "Revisions", "Share"],
    );
    for peer in peers {
        let [target, revisions] = ["", "__scd2_revisions"].map(|suffix| {
            let bytes = session.value(&format!(
                "SELECT pg_total_relation_size('{}{suffix}')",
                peer.target()
            ));
            bytes.parse::<f64>().unwrap() / 1e6
        });
        let share = format!("{:.0}%", 100.0 * revisions / target);
        row(
            peer.title(),
            [format!("{target:.1}"), format!("{revisions:.1}"), share],
        );
    }
}
