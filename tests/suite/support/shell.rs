//! The `scd2` command, run by a shell in a folder of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::Value as Json;
use tempfile::TempDir;
use url::Url;

use super::{run, script};

/// With the command that was built beside the tests, and the server's own psql.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let tests = std::env::current_exe().unwrap();
    let psql = PathBuf::from(run(script("tool").args(["--path", "psql"])));
    let [built, postgres] =
        [tests.ancestors().nth(2), psql.parent()].map(|it| it.unwrap().display());
    format!("{built}:{postgres}:{}", std::env::var("PATH").unwrap())
});

#[derive(Debug)]
pub struct Ran {
    /// As a shell gives it: 128 and the signal, if one ended the program.
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(
        Output {
            status,
            stdout,
            stderr,
        }: Output,
    ) -> Self {
        use std::os::unix::process::ExitStatusExt;
        Ran {
            status: status
                .code()
                .unwrap_or_else(|| 128 + status.signal().unwrap()),
            out: String::from_utf8(stdout).unwrap(),
            err: String::from_utf8(stderr).unwrap(),
        }
    }
}

pub struct Shell {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl Shell {
    /// Its `PG*` variables lead nowhere.
    pub fn offline() -> Shell {
        let folder = TempDir::new().unwrap();
        let variables = vec![("PGHOST", folder.path().display().to_string())];
        Shell { folder, variables }
    }

    /// Its `PG*` variables lead to this URL.
    pub fn at(url: &Url) -> Shell {
        let variables = vec![
            ("PGHOST", url.host_str().unwrap().to_owned()),
            ("PGPORT", url.port().unwrap().to_string()),
            ("PGUSER", url.username().to_owned()),
            ("PGPASSWORD", url.password().unwrap_or_default().to_owned()),
            ("PGDATABASE", url.path()[1..].to_owned()),
        ];
        Shell {
            variables,
            ..Shell::offline()
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::File::create(path)
            .unwrap()
            .write_all(content.as_ref())
            .unwrap();
    }

    /// Saves lines of cells as a sheet, with the types that a spreadsheet would give them.
    pub fn write_workbook(&self, name: &str, csv: &str) {
        let (mut workbook, as_date) = (Workbook::new(), Format::new().set_num_format("m/d/yy"));
        let sheet = workbook.add_worksheet();
        for (row, line) in (0..).zip(csv.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                let date = ExcelDateTime::parse_from_str(cell)
                    .ok()
                    .filter(|_| cell.contains('-'));
                let number = cell.parse::<f64>().ok().filter(|_| !cell.starts_with("00"));
                match (number, date) {
                    (Some(number), _) => sheet.write(row, column, number),
                    (_, Some(date)) => sheet.write_with_format(row, column, date, &as_date),
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
        self.write(name, workbook.save_to_buffer().unwrap());
    }

    /// A line that is one command keeps the process's id.
    #[track_caller]
    pub fn start(&self, line: &str) -> Child {
        Command::new("bash")
            .args(["-o", "pipefail", "-c", line])
            .current_dir(self.folder())
            .env_clear()
            .envs([("PATH", &**PATH), ("LC_ALL", "C.UTF-8")])
            .env("HOME", self.folder())
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    #[track_caller]
    pub fn try_run(&self, line: &str) -> Ran {
        self.start(line).wait_with_output().unwrap().into()
    }

    /// The output of a line that must succeed, without the last newline.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let ran = self.try_run(line);
        assert_eq!(ran.status, 0, "{line}\n{}{}", ran.out, ran.err);
        ran.out.trim_end().to_owned()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Json> {
        let out = self.run(&format!("{line} --json"));
        out.lines()
            .map(|it| serde_json::from_str(it).unwrap())
            .collect()
    }

    /// Both outputs of a line that must end with this status, and must say all of these.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32, phrases: &[&str]) -> String {
        let ran = self.try_run(line);
        let said = ran.out + &ran.err;
        assert_eq!(ran.status, status, "{line}\n{said}");
        for phrase in phrases {
            assert!(
                said.contains(phrase),
                "{line}\nshould say {phrase:?}:\n{said}"
            );
        }
        said
    }
}
