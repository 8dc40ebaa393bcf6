//! Peers take turns at each night's load, and must end with the same history.

use crate::extracts::by_duckdb;
use crate::peers::{Load, Peer};
use crate::report::median;
use crate::shape::{NIGHTS, Shape};
use crate::stage::{Stage, reset, settle};
use crate::support::{self, Session};

/// Seconds for each of [`NIGHTS`].
pub type Times = [f64; NIGHTS.len()];

pub struct Race<'a> {
    pub shape: &'a Shape,
    pub peers: &'a [Peer],
    pub rows: u64,
}

impl Race<'_> {
    /// Each peer's median times.
    pub fn medians(&self, stage: &mut Stage, runs: usize) -> Vec<Times> {
        self.shape.create_sources(stage.workload(self.rows));
        let runs: Vec<_> = (0..runs).map(|run| self.run(stage, run)).collect();
        let of_peer = |peer: usize| median_times(runs.iter().map(|run| run[peer]).collect());
        (0..self.peers.len()).map(of_peer).collect()
    }

    /// Each peer's times for one run from empty targets. The first run also checks the histories.
    pub fn run(&self, stage: &mut Stage, run: usize) -> Vec<Times> {
        let (shape, database) = (self.shape, stage.workload(self.rows));
        let folder = tempfile::tempdir().unwrap();
        let mut times = vec![Times::default(); self.peers.len()];
        for peer in self.peers {
            reset(database, &peer.schema());
        }
        for (index, night) in NIGHTS.iter().enumerate() {
            let load = Load {
                shape,
                night,
                is_first: index == 0,
                folder: folder.path(),
            };
            // A different peer goes first in each run.
            for turn in (0..self.peers.len()).map(|turn| (turn + run) % self.peers.len()) {
                let peer = self.peers[turn];
                settle(database, &peer.schema(), &shape.source(night));
                let seconds = peer.load(database, &load);
                times[turn][index] = seconds;
                eprintln!(
                    "{} x {}, run {}, {}: {} {seconds:.3}",
                    shape.name,
                    self.rows,
                    run + 1,
                    night.title,
                    peer.name()
                );
                if load.is_first && shape.closed_versions > 0 {
                    peer.add_closed_versions(database, shape);
                }
            }
        }
        if run == 0 {
            let rows = self.rows;
            let versions = rows * (1 + shape.closed_versions) + rows / 100 + rows / 10;
            self.check_histories(database, versions);
            for peer in self.peers.iter().filter(|it| matches!(it, Peer::Duckdb(_))) {
                let theirs = support::run(&mut by_duckdb("count", peer.name(), folder.path()));
                assert_eq!(theirs, versions.to_string(), "DuckDB's number of versions");
            }
        }
        times
    }

    pub fn check_histories(&self, session: &mut Session, versions: u64) {
        let count = format!("SELECT count(*) FROM {}", Peer::Scd2.target());
        assert_eq!(
            session.value(&count),
            versions.to_string(),
            "scd2's number of versions"
        );

        let mut ours = None;
        for &peer in self.peers {
            if !matches!(peer, Peer::Scd2 | Peer::Floor | Peer::Duckdb(_)) {
                let ours = ours.get_or_insert_with(|| self.digest(session, Peer::Scd2));
                let theirs = self.digest(session, peer);
                assert_eq!(
                    &theirs,
                    ours,
                    "{}'s history differs from scd2's",
                    peer.title()
                );
            }
        }
    }

    /// Sums a hash of each version's key, values, start and end. dbt and SQLMesh date versions by
    /// the clock, so times are compared by their order.
    fn digest(&self, session: &mut Session, peer: Peer) -> String {
        let (target, (from, to)) = (peer.target(), peer.interval(self.shape));
        let (key, tracked) = (self.shape.key_columns(), self.shape.tracked_columns());
        session.value(&format!(
            "WITH instants AS (SELECT at, rank() OVER (ORDER BY at)
                               FROM (SELECT DISTINCT {from} AS at FROM {target}) starts)
             SELECT count(*), sum(hashtextextended(
                      ROW({key}, {tracked}, opened.rank, closed.rank, {to} IS NULL)::text, 0))
             FROM {target}
             JOIN instants opened ON opened.at = {from}
             LEFT JOIN instants closed ON closed.at = {to}"
        ))
    }
}

pub fn median_times(runs: Vec<Times>) -> Times {
    std::array::from_fn(|night| median(runs.iter().map(|run| run[night]).collect()))
}
