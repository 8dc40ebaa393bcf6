//! The person at the other end: errors, warnings and progress go out, and Ctrl-C comes in.

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use scd2_core::data::caller::Caller;
use scd2_core::{Code, Error};
use scd2_pg_client::{Observer, Progress};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::words::printable;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Success = 0,
    Refused = 1,
    Usage = 2,
    Unreachable = 3,
}

pub fn may_hold_password(word: &str) -> bool {
    word.contains("://") || word.replace(' ', "").contains("password=")
}

#[derive(Default)]
pub struct Terminal {
    /// Arguments that no message may quote, wherever they were typed.
    secrets: Vec<String>,
    pub is_json: AtomicBool,
    bar: Mutex<Option<ProgressBar>>,
    /// The one that has come, or 0.
    signal: Arc<AtomicUsize>,
}

impl Terminal {
    pub fn new(words: &[OsString]) -> Arc<Self> {
        let value = |word: &OsString| {
            let word = word.to_string_lossy();
            word.split_once('=')
                .filter(|it| it.0.starts_with('-'))
                .map_or(&*word, |it| it.1)
                .to_owned()
        };
        let is_secret = |word: &String| may_hold_password(word) && word.contains(['@', '=']);
        Arc::new(Self {
            secrets: words.iter().map(value).filter(is_secret).collect(),
            ..Self::default()
        })
    }

    /// From now on the first Ctrl-C cancels the call, and only a second one ends the program.
    pub fn catch_signals(&self) {
        let has_come = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // These fail only for a signal that cannot be caught.
            drop(signal_hook::flag::register_conditional_default(
                signal,
                has_come.clone(),
            ));
            drop(signal_hook::flag::register(signal, has_come.clone()));
            drop(signal_hook::flag::register_usize(
                signal,
                self.signal.clone(),
                signal as usize,
            ));
        }
    }

    /// Ends the program by the signal that cancelled it, so that a shell's loop stops too.
    pub fn pass_on_signal(&self, status: Status) {
        if self.is_interrupted() && status == Status::Refused {
            drop(signal_hook::low_level::emulate_default_handler(
                self.signal.load(Ordering::Relaxed) as i32,
            ));
        }
    }

    pub fn ask_password(&self) -> Option<String> {
        let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        is_attended.then(|| rpassword::prompt_password("Password: ").ok())?
    }

    /// False if nobody is there to answer.
    pub fn confirms(&self, question: &str) -> bool {
        let mut answer = String::new();
        std::io::stdin().is_terminal()
            && write!(std::io::stderr(), "{question}").is_ok()
            && std::io::stdin().read_line(&mut answer).is_ok()
            && matches!(&*answer.trim().to_lowercase(), "y" | "yes")
    }

    pub fn end_progress(&self) {
        self.bar
            .lock()
            .ok()
            .and_then(|mut it| it.take())
            .inspect(ProgressBar::finish_and_clear);
    }

    pub fn say(&self, text: &str) {
        self.end_progress();
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "<connection>")
        });
        drop(writeln!(anstream::stderr(), "{text}"));
    }

    fn remark(&self, label: &str, style: Style, message: &str) {
        self.say(&match self.is_json.load(Ordering::Relaxed) {
            true => json!({label: message}).to_string(),
            false => format!("{style}{label}:{style:#} {}", printable(message)),
        });
    }

    pub fn fail(&self, error: &Error) -> Status {
        let error = error.clone().for_caller(Caller::Command);
        let (code, red) = (error.code.name(), AnsiColor::Red.on_default().bold());
        if self.is_json.load(Ordering::Relaxed) {
            let fields = json!({"code": code, "sqlstate": error.sqlstate, "message": error.message, "detail": error.detail, "hint": error.hint});
            self.say(&fields.to_string());
        } else {
            let sqlstate = if error.code == Code::DatabaseError {
                format!(" {}", error.sqlstate)
            } else {
                String::new()
            };
            self.remark(&format!("error[{code}{sqlstate}]"), red, &error.message);
            for (label, text) in [("detail", &error.detail), ("hint", &error.hint)] {
                for (number, line) in text.iter().flat_map(|it| it.lines()).enumerate() {
                    let label = if number == 0 {
                        format!("{label}:")
                    } else {
                        String::new()
                    };
                    self.say(&format!("  {label:7} {}", printable(line.trim())));
                }
            }
        }
        match error.code {
            Code::ConnectionFailed | Code::OutcomeUnknown => Status::Unreachable,
            _ => Status::Refused,
        }
    }
}

impl Observer for Terminal {
    fn warn(&self, message: &str) {
        let (message, yellow) = (
            Caller::Command.word(message),
            AnsiColor::Yellow.on_default().bold(),
        );
        if self.is_json.load(Ordering::Relaxed) {
            return self.remark("warning", yellow, &message);
        }
        let mut lines = message.split('\n');
        self.remark("warning", yellow, lines.next().unwrap_or_default());
        lines.for_each(|line| self.say(&format!("  {}", printable(line))));
    }

    fn notice(&self, message: &str) {
        self.remark("note", Style::new().bold(), message);
    }

    fn progress(&self, Progress { phase, rows, share }: Progress<'_>) {
        const STEPS: f64 = 1000.0;
        let Some(mut bar) = std::io::stderr()
            .is_terminal()
            .then(|| self.bar.lock().ok())
            .flatten()
        else {
            return;
        };
        let bar = bar.get_or_insert_with(|| {
            let bar = ProgressBar::new(STEPS as u64);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        let template = if share.is_some() {
            "{spinner} {elapsed:>3} [{bar:30}] {msg}"
        } else {
            "{spinner} {elapsed:>3} {msg}"
        };
        ProgressStyle::with_template(template)
            .into_iter()
            .for_each(|it| bar.set_style(it.progress_chars("=> ")));
        bar.set_position((share.unwrap_or_default() * STEPS) as u64);
        bar.set_message(if rows == 0 {
            phase.to_owned()
        } else {
            format!("{phase}, {} rows", HumanCount(rows))
        });
    }

    fn is_interrupted(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }
}
