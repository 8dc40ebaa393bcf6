//! A dbt project in a temporary folder, connected to a test's database.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use url::Url;

use crate::support::{Database, root, run, tool};

const EXAMPLE: &str = "examples/dbt-project";

pub struct Project {
    folder: TempDir,
    url: Url,
}

impl Project {
    /// A project with no models, whose schema is `mart`.
    pub fn empty(database: &Database) -> Project {
        Project::copy(database, &["dbt_project.yml", "profiles.yml"])
    }

    /// The example project, with its packages installed.
    pub fn example(database: &Database) -> Project {
        let files = [
            "dbt_project.yml",
            "profiles.yml",
            "packages.yml",
            "models",
            "seeds",
        ];
        let project = Project::copy(database, &files);
        std::os::unix::fs::symlink(root().join("pg-ext"), project.folder.path().join("pg-ext"))
            .unwrap();
        project.run(&["deps"]);
        project
    }

    fn copy(database: &Database, files: &[&str]) -> Project {
        let project = Project {
            folder: TempDir::new().unwrap(),
            url: database.url(),
        };
        fs::create_dir_all(project.path()).unwrap();
        run(Command::new("cp")
            .current_dir(root().join(EXAMPLE))
            .arg("-R")
            .args(files)
            .arg(project.path()));
        project
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join(EXAMPLE)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The output of a dbt command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        run(&mut self.command(arguments))
    }

    /// The output of a dbt command that must fail.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(
            !output.status.success(),
            "dbt {arguments:?} should fail:\n{text}"
        );
        text
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = tool("dbt");
        command
            .args(arguments)
            .arg("--no-use-colors")
            .current_dir(self.path())
            .env("PGHOST", self.url.host_str().unwrap())
            .env("PGPORT", self.url.port().unwrap_or(5432).to_string())
            .env("PGUSER", self.url.username())
            .env("PGPASSWORD", self.url.password().unwrap_or_default())
            .env("PGDATABASE", &self.url.path()[1..]);
        command
    }
}
