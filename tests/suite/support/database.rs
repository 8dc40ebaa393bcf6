//! A database that lasts for one test.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use url::Url;

use super::{Session, Way, run, tool, unique_name};

/// A fresh database, dropped with this value. It is also a superuser's [`Session`] in it.
pub struct Database {
    session: Session,
    server_url: String,
    name: String,
    roles: Vec<String>,
}

impl Database {
    /// A database with the extension, on the server that `SCD2_TEST_URL` names.
    #[track_caller]
    pub fn create() -> Database {
        let mut database = Database::without_extension();
        database.run("CREATE EXTENSION scd2");
        database
    }

    /// A database for rigs that call in this way.
    #[track_caller]
    pub fn reached_by(way: Way) -> Database {
        let mut database = if way == Way::Connection {
            Database::without_extension()
        } else {
            Database::create()
        };
        database.way = way;
        database
    }

    #[track_caller]
    pub fn without_extension() -> Database {
        Database::with_options("")
    }

    /// A database without the extension, made with these options of `CREATE DATABASE`.
    #[track_caller]
    pub fn with_options(options: &str) -> Database {
        let server_url = std::env::var("SCD2_TEST_URL")
            .expect("SCD2_TEST_URL should name a server: run the tests with scripts/suite");
        Database::on(&server_url, options)
    }

    #[track_caller]
    pub(super) fn on(server_url: &str, options: &str) -> Database {
        let name = unique_name("test");
        Session::connect(server_url).run(&format!("CREATE DATABASE {name} {options}"));
        Database {
            session: Session::connect(database_url(server_url, &name).as_str()),
            server_url: server_url.to_owned(),
            name,
            roles: Vec::new(),
        }
    }

    /// Runs a file that `pg_dump` wrote as plain SQL.
    #[track_caller]
    pub fn restore(&self, dump: &Path) {
        let options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file"];
        run(tool("psql")
            .arg(self.url().as_str())
            .args(options)
            .arg(dump));
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The superuser's URL for this database.
    pub fn url(&self) -> Url {
        database_url(&self.server_url, &self.name)
    }

    /// The URL for a role made by [`Database::create_role`].
    pub fn url_as(&self, role: &str) -> Url {
        let mut url = self.url();
        url.set_username(role).unwrap();
        url
    }

    /// Another superuser session.
    #[track_caller]
    pub fn connect(&self) -> Session {
        Session::connect(self.url().as_str())
    }

    #[track_caller]
    pub fn connect_as(&self, role: &str) -> Session {
        Session::connect(self.url_as(role).as_str())
    }

    /// Makes a role that can log in and has no privileges, and returns its full name.
    /// Roles belong to the whole server, so the name gets a suffix.
    #[track_caller]
    pub fn create_role(&mut self, prefix: &str) -> String {
        let role = unique_name(prefix);
        let password = super::literal(self.url().password().unwrap_or_default());
        self.run(&format!("CREATE ROLE {role} LOGIN PASSWORD {password}"));
        self.roles.push(role.clone());
        role
    }
}

fn database_url(server_url: &str, name: &str) -> Url {
    let mut url = Url::parse(server_url).expect("a postgresql:// URL");
    url.set_path(name);
    url
}

impl Deref for Database {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for Database {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}

impl Drop for Database {
    /// Failures are ignored: the test may have stopped its server, or may be panicking already.
    fn drop(&mut self) {
        let Ok(mut client) = postgres::Client::connect(&self.server_url, postgres::NoTls) else {
            return;
        };
        let _ = client.batch_execute(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
        for role in &self.roles {
            let _ = client.batch_execute(&format!("DROP ROLE {role}"));
        }
    }
}
