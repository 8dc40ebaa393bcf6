//! Runs the manual's shell sessions.

use super::page::Page;
use crate::support::{Database, Server, Shell, root};

/// The block with what each of its commands really prints, on both streams.
fn replay(shell: &Shell, session: &str) -> String {
    let mut replayed = String::new();
    for command in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let ran = shell.try_run(&format!("exec 2>&1; {command}"));
        let status = if ran.status == 0 {
            String::new()
        } else {
            format!("[exit status {}]\n", ran.status)
        };
        replayed += &format!("$ {command}\n{}{status}", ran.out);
    }
    replayed
}

/// No two runs share the clock of a load, its age, or a slot's name.
fn without_clocks(session: &str) -> Vec<&str> {
    let is_clock = |word: &&str| word.contains('T') && word.ends_with("+00:00");
    let varies = |word: &&str| word.starts_with("scd2_history_") || word.starts_with("00:0");
    let words = session
        .split_inclusive('\n')
        .flat_map(|line| line.split(' '));
    words
        .filter(|word| !is_clock(word) && !varies(word))
        .collect()
}

/// Eighteen in `hr`, and the next in `inbox`. Each month brings one person, and one raise.
fn write_monthly_workbooks(shell: &Shell) {
    for month in 0..19 {
        let date = format!("{}-{:02}", 2024 + month / 12, 1 + month % 12);
        let [heading, cell] = if month < 12 {
            ["", ""]
        } else {
            [",Office", ",Oslo"]
        };
        let mut sheet = format!("Staff report\nMonth:,{date}-01\n\nStaff No,Salary{heading}\n");
        for person in 0..20 + month {
            sheet += &format!(
                "{},{}{cell}\n",
                100 + person,
                if person < month { 4200 } else { 4000 }
            );
        }
        let folder = if month < 18 { "hr" } else { "inbox" };
        shell.write_workbook(&format!("{folder}/staff_{date}.xlsx"), &sheet);
    }
}

fn ordinary_owner(database: &mut Database) -> url::Url {
    let (role, name) = (database.create_role("user"), database.name().to_owned());
    database.run(&format!(
        "ALTER ROLE {role} CREATEDB CREATEROLE REPLICATION; ALTER DATABASE {name} OWNER TO {role}"
    ));
    database.url_as(&role)
}

#[test]
fn every_session_prints_what_it_shows() {
    let mut sessions = 0;
    for page in Page::manual()
        .iter()
        .filter(|it| it.text.contains("```console\n"))
    {
        // Slots, roles and databases belong to a whole server.
        let needs_own = ["$ scd2 follow", "$ createdb"]
            .iter()
            .any(|it| page.text.contains(it));
        let server = needs_own.then(|| Server::start(&["wal_level=logical", "fsync=off"]));
        let mut database = (server.as_ref()).map_or_else(
            Database::without_extension,
            Server::database_without_extension,
        );
        let url = if needs_own {
            ordinary_owner(&mut database)
        } else {
            database.url()
        };
        let (shell, mut text) = (Shell::at(&url), page.text.clone());
        if page.text.contains("eighteen workbooks") {
            write_monthly_workbooks(&shell);
        }
        for block in page.blocks() {
            if let Some((_, name)) = block.language.split_once(" file=") {
                match name.ends_with(".xlsx") {
                    true => shell.write_workbook(name, block.content),
                    false => shell.write(name, block.content),
                }
            } else if block.language == "console" {
                sessions += 1;
                let replayed = replay(&shell, block.content);
                let failures = |session: &str| session.matches("[exit status").count();
                let is_same = without_clocks(&replayed) == without_clocks(block.content);
                if std::env::var_os("SCD2_UPDATE_DOCS").is_some()
                    && !is_same
                    && failures(&replayed) == failures(block.content)
                {
                    text = text.replacen(block.content, &replayed, 1);
                    std::fs::write(root().join(&page.path), &text).unwrap();
                } else {
                    assert!(
                        is_same,
                        "{} prints\n{replayed}",
                        page.place(block.outer.start)
                    );
                }
            }
        }
    }
    assert!(sessions > 0);
}
