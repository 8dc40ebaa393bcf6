//! A Citus coordinator and two workers, where the installation offers Citus.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use url::Url;

use super::Twins;
use crate::support::{Server, Session, literal};

const SETTINGS: [&str; 7] = [
    "fsync=off",
    "shared_preload_libraries=citus,pg_stat_statements",
    "pg_stat_statements.track=all",
    "citus.enable_statistics_collection=off",
    "citus.node_conninfo=sslmode=disable",
    "citus.local_hostname=127.0.0.1",
    "citus.shard_count=4",
];

pub struct Cluster {
    /// The superuser's URLs, the coordinator's first.
    urls: Vec<Url>,
    _servers: [Server; 3],
}

impl Cluster {
    /// The tests take turns on one cluster, which `scripts/with-server` removes.
    pub fn take_turn() -> MutexGuard<'static, Cluster> {
        static SHARED: OnceLock<Mutex<Cluster>> = OnceLock::new();
        let cluster = SHARED.get_or_init(|| Mutex::new(Self::start()));
        cluster.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start() -> Cluster {
        let servers = [(); 3].map(|()| Server::start(&SETTINGS));
        let mut urls: Vec<Url> = servers.iter().map(|it| it.url().parse().unwrap()).collect();
        // Citus copies roles to the workers, so all take the coordinator's password.
        let password = urls[0].password().unwrap().to_owned();
        for url in &mut urls {
            Session::connect(url.as_str()).run(&format!(
                "ALTER ROLE postgres PASSWORD {0};
                 CREATE ROLE loader LOGIN PASSWORD {0};
                 CREATE EXTENSION citus;
                 INSERT INTO pg_dist_authinfo
                 VALUES (0, 'postgres', 'password=' || {0}), (0, 'loader', 'password=' || {0})",
                literal(&password)
            ));
            url.set_password(Some(&password)).unwrap();
        }
        let mut coordinator = Session::connect(urls[0].as_str());
        let roles = [
            "citus_set_coordinator_host",
            "citus_add_node",
            "citus_add_node",
        ];
        for (function, url) in roles.into_iter().zip(&urls) {
            let port = url.port().unwrap();
            coordinator.run(&format!("SELECT {function}('127.0.0.1', {port})"));
        }
        coordinator.run("CREATE EXTENSION scd2");
        coordinator.run("CREATE EXTENSION pg_stat_statements");
        Cluster {
            urls,
            _servers: servers,
        }
    }

    pub fn coordinator(&self) -> Session {
        Session::connect(self.urls[0].as_str())
    }

    /// A session of `loader`, a role with no privileges.
    pub fn loader(&self) -> Session {
        let mut url = self.urls[0].clone();
        url.set_username("loader").unwrap();
        Session::connect(url.as_str())
    }

    pub fn workers(&self) -> impl Iterator<Item = Session> {
        self.urls[1..]
            .iter()
            .map(|url| Session::connect(url.as_str()))
    }

    /// Twins whose source in `spread` is distributed on `id`.
    pub fn twins(&self, columns: &str) -> Twins {
        let mut twins = Twins::new(self.coordinator(), columns);
        twins
            .session
            .run("SELECT create_distributed_table('spread.src', 'id')");
        twins
    }

    /// How many of the source's rows the workers sent while `work` ran.
    pub fn source_rows_sent(&self, work: impl FnOnce()) -> u64 {
        for mut worker in self.workers() {
            worker.run("SELECT pg_stat_statements_reset()");
        }
        work();
        let sent = r"SELECT coalesce(sum(rows), 0) FROM pg_stat_statements
                     WHERE query ~ '^SELECT .*spread\.src_\d'";
        self.workers()
            .map(|mut worker| worker.value(sent).parse::<u64>().unwrap())
            .sum()
    }
}
