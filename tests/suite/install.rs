//! The packages install into a Postgres that never had the extension, and it then does its job.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Database, Server, run, script};

/// Builds the packages in a temporary folder, and finds the one whose name ends so.
fn package(ending: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    run(script("package")
        .arg(folder.path())
        .env("SCD2_PROFILE", "quick"));
    let mut files = folder
        .path()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let file = files.find(|file| file.to_string_lossy().ends_with(ending));
    (folder, file.expect("the package"))
}

/// A command that cannot find Rust.
fn system(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
    command
}

fn installs_and_loads(install: impl FnOnce(&Path)) {
    let (server, destination) = Server::bare();
    let mut db = server.database_without_extension();
    let absent = db.error("CREATE EXTENSION scd2");
    assert!(absent.message.contains("not available"), "{absent:?}");

    install(&destination);
    db.run(
        "CREATE EXTENSION scd2;
         CREATE TABLE source AS SELECT 1 AS id, 'Oslo' AS city;
         SELECT scd2_apply('dim', 'source', 'key: id', as_of => '2024-01-01');
         UPDATE source SET city = 'Bergen';
         SELECT scd2_apply('dim', as_of => '2024-01-02')",
    );
    assert_eq!(
        db.lines("SELECT city, valid_from::date, valid_to::date FROM dim ORDER BY valid_from"),
        ["Oslo|2024-01-01|2024-01-02", "Bergen|2024-01-02|NULL"]
    );
}

#[test]
fn the_tarball_installs_and_loads() {
    let (folder, tarball) = package(".tar.gz");
    run(system("tar")
        .current_dir(&folder)
        .args(["--strip-components=1", "-xf"])
        .arg(tarball));
    installs_and_loads(|destination| {
        run(system(folder.path().join("install.sh")).env("DESTDIR", destination));
    });
}

#[test]
#[cfg_attr(not(has = "dpkg"), ignore = "this system has no dpkg")]
fn the_deb_installs_and_loads() {
    let (_folder, deb) = package(".deb");
    installs_and_loads(|destination| {
        // The private root has no record of Postgres or libc, so dependencies go unchecked.
        run(system("dpkg")
            .arg(format!("--root={}", destination.display()))
            .args([
                "--force-not-root",
                "--force-depends",
                "--log=/dev/null",
                "--install",
            ])
            .arg(deb));
    });
}

#[test]
fn the_demo_loads_three_days_and_ends_with_sales_as_they_were() {
    let mut db = Database::without_extension();
    let output = run(script("demo").env("SCD2_TEST_URL", db.url().as_str()));
    let words = Vec::from_iter(output.split_whitespace()).join(" ");
    assert!(
        words.ends_with("Sales | 1300 Support | 150 Finance | 60"),
        "{output}"
    );
    assert_eq!(
        db.lines(
            "SELECT name, department, title, phone, valid_from, valid_to
             FROM mart.dimemployee ORDER BY employee_id, valid_from"
        ),
        [
            "Amara|Sales|Manager|555-0101|2024-03-01|2024-03-03",
            "Amara|Sales|Director|555-0101|2024-03-03|NULL",
            "Bo|Support|Agent|555-0199|2024-03-01|2024-03-02",
            "Bo|Sales|Agent|555-0199|2024-03-02|NULL",
            "Chidi|Finance|Analyst|555-0103|2024-03-01|2024-03-03",
            "Dana|Support|Agent|555-0104|2024-03-02|NULL",
        ]
    );
}
