//! Further servers, for tests of crashes, replication and foreign tables.

use std::path::{Path, PathBuf};

use super::{Database, run, script, unique_name};

/// A private server that offers the extension. It is stopped and deleted with this value.
pub struct Server {
    name: String,
    url: String,
}

impl Server {
    /// Starts a new server with settings such as `wal_level=logical`.
    #[track_caller]
    pub fn start(settings: &[&str]) -> Server {
        Server::start_named(new_name(), settings)
    }

    /// Starts a new server that also knows the locales compiled into this folder.
    #[track_caller]
    pub fn with_locales(folder: &Path) -> Server {
        let name = new_name();
        let url = run(script("server")
            .args(["start", &name, "fsync=off"])
            .env("LOCPATH", folder));
        Server { name, url }
    }

    /// Starts a new server that lacks the extension. The folder is a `DESTDIR` that installs into it.
    #[track_caller]
    pub fn bare() -> (Server, PathBuf) {
        let name = new_name();
        let destination = run(script("server").args(["bare", &name]));
        (Server::start_named(name, &[]), destination.into())
    }

    #[track_caller]
    fn start_named(name: String, settings: &[&str]) -> Server {
        let url = run(script("server").args(["start", &name]).args(settings));
        Server { name, url }
    }

    /// The superuser's URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A fresh database with the extension.
    #[track_caller]
    pub fn database(&self) -> Database {
        let mut database = self.database_without_extension();
        database.run("CREATE EXTENSION scd2");
        database
    }

    #[track_caller]
    pub fn database_without_extension(&self) -> Database {
        Database::on(&self.url, "")
    }

    /// Stops the server with no checkpoint, as a crash would.
    #[track_caller]
    pub fn crash(&self) {
        run(script("server").args(["crash", &self.name]));
    }

    /// Starts the server again, at the same URL and with the same settings.
    #[track_caller]
    pub fn restart(&self) {
        run(script("server").args(["stop", &self.name]));
        let url = run(script("server").args(["start", &self.name]));
        assert_eq!(url, self.url, "another process took the server's port");
    }
}

/// `scripts/with-server` removes the servers named after its own, even when it is interrupted.
fn new_name() -> String {
    let parent = std::env::var("SCD2_TEST_SERVER");
    unique_name(parent.as_deref().unwrap_or("extra"))
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = script("server").args(["remove", &self.name]).output();
    }
}
