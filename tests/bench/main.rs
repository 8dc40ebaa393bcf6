//! The benchmark: prints Markdown tables on standard output, and progress on standard error.

mod aged;
mod chart;
mod command;
mod extracts;
mod follow;
mod join;
mod link;
mod options;
mod peers;
mod race;
mod report;
mod scaling;
mod sections;
mod shape;
mod stage;
#[path = "../suite/support/mod.rs"]
pub mod support;

use std::process::ExitCode;

use options::Options;
use stage::Stage;

fn main() -> ExitCode {
    let options = match Options::from_env() {
        Ok(options) => options,
        Err(message) => {
            eprintln!("error: {message}");
            return ExitCode::FAILURE;
        }
    };
    if options
        .sections
        .iter()
        .any(|it| it.starts_with("command") || it.starts_with("follow"))
    {
        command::build();
    }
    let mut stage = Stage::tuned(&options.settings);
    println!("{}", stage.describe());
    println!(
        "Times are in seconds. Runs behind each median: {}.",
        options.runs
    );

    for section in &options.sections {
        match *section {
            "headline" => sections::headline(&mut stage, &options),
            "aged" => aged::year(&mut stage, &options),
            "hash" => sections::hash(&mut stage, &options),
            "shapes" => sections::shapes(&mut stage, &options),
            "scale" => scaling::tenfold(&mut stage, &options),
            "memory" => scaling::memory(&mut stage, &options),
            "changes" => scaling::changes(&mut stage, &options),
            "parent" => scaling::parents(&mut stage, &options),
            "link" => link::facts(&mut stage, &options),
            "join" => join::three(&mut stage, &options),
            "command" => command::speed(&mut stage, &options),
            "command-small" => command::ten_rows(&mut stage, &options),
            "command-memory" => command::memory(&mut stage, &options),
            "follow" => follow::speed(&options),
            "follow-memory" => follow::memory(&options),
            "follow-batches" => follow::batches(&options),
            "npm" => sections::npm("wasm"),
            "playground" => sections::npm("web-demo"),
            _ => unreachable!("the options hold only known sections"),
        }
    }
    ExitCode::SUCCESS
}
