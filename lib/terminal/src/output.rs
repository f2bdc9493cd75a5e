//! Everything that is printed. Colour is dropped off a terminal and under `NO_COLOR`.

use std::io::{BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use agent::{Remark, Report};
use anstyle::{AnsiColor, Style};
use answer::PROGRAM;
use drive::Record;
pub use drive::text::quoted;
use drive::text::{clean, count, plain_paths};
pub use office::local;
use office::settings::{Options, TargetKind};
use serde::Serialize;
use serde_json::json;
use supervision::Error;
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
    /// How a suggested command starts: with the flags that chose the drive, so that it can be pasted.
    pub program: &'static str,
}

impl Output {
    pub fn new(options: &Options) -> Self {
        let path = |flag, path: &Option<PathBuf>| {
            Some(format!(" {flag} {}", quoted(&clean(path.as_ref()?.to_str()?))))
        };
        let flags = [
            path("--root", &options.root),
            path("--fixture", &options.fixture),
            path("--config", &options.config),
            options.business.as_ref().map(|name| format!(" --business {}", quoted(&clean(name)))),
            options.target.map(|target| {
                if target == TargetKind::Live { " --target live --live-apply" } else { " --target fake" }
                    .into()
            }),
        ];
        let program: String = [PROGRAM.into()].into_iter().chain(flags.into_iter().flatten()).collect();
        Self { json: options.json, program: program.leak() }
    }

    /// Gives the flags to each command in `hints` that needs the drive. Never for an answer or a quotation.
    pub fn advice(self, hints: &str) -> String {
        let mut pieces = hints.split(PROGRAM);
        let mut advice = pieces.next().unwrap_or_default().to_owned();
        for rest in pieces {
            let needs_drive = [" apply", " undo", " inbox", " tidy"].iter().any(|it| rest.starts_with(it));
            advice.extend([if needs_drive { self.program } else { PROGRAM }, rest]);
        }
        advice
    }

    /// Prints `value` under `--json`, else what `text` makes.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce() -> String) {
        // A reader that has gone, as `head` does, changes nothing about the run or its exit code.
        if self.json {
            let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
            let _ = serde_json::to_writer(&mut out, value).map(|()| writeln!(out));
        } else if let Some(text) = Some(text()).filter(|text| !text.is_empty()) {
            let _ = anstream::stdout().write_all(format!("{}\n", plain_paths(text.trim_end())).as_bytes());
        }
    }

    pub fn error(self, error: &Error) {
        if self.json {
            self.show(&json!({"ok": false, "error": error}), String::new);
        } else {
            aside(&format!(
                "{BAD}error:{BAD:#} {}\n {BOLD}hint:{BOLD:#} {}",
                clean(&error.message),
                self.advice(&clean(&error.hint))
            ));
        }
    }

    pub fn report(self, report: &Report) {
        self.show(report, || styled_answer(report, self.program));
        if let (Some(error), false) = (&report.error, self.json) {
            self.error(error);
        }
        Self::status_line(report);
    }

    pub fn status_line(report: &Report) {
        let cost = &report.cost;
        let calls = (cost.mcp_calls > 0).then(|| format!(", {}", count(cost.mcp_calls as usize, "call")));
        let model = report
            .model
            .as_ref()
            .map(|model| format!(", {model} model, {}", count(cost.turns as usize, "turn")));
        let spend = (cost.usd > 0.0).then(|| format!(", ${:.4}", cost.usd));
        aside(&format!(
            "{DIM}{}: {} drive, {}{}{}{}; run {}{DIM:#}",
            report.status,
            report.target,
            count(report.writes as usize, "write"),
            calls.unwrap_or_default(),
            model.unwrap_or_default(),
            spend.unwrap_or_default(),
            report.run,
        ));
    }

    /// Whether a person is there to be asked.
    pub fn is_interactive(self) -> bool {
        !self.json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
    }
}

fn styled_answer(report: &Report, program: &str) -> String {
    let remarks = report.remarks().into_iter().map(|remark| match remark {
        Remark::Prose(text) => text,
        Remark::Warning(text) => format!("{WARN}{text}{WARN:#}"),
        Remark::Note(text) => format!("{DIM}{text}{DIM:#}"),
    });
    let facts = answer::render(&report.records).styled(program).trim_end().to_string();
    [facts].into_iter().chain(remarks).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// A line on stderr, which stays free for people even under `--json`.
pub fn aside(line: &str) {
    let _ = writeln!(anstream::stderr(), "{}", plain_paths(line));
}

/// "512 bytes", "3.4 MB".
pub fn size(bytes: u64) -> String {
    let unit = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)].into_iter().find(|(_, one)| bytes as f64 >= *one);
    unit.map_or_else(|| format!("{bytes} bytes"), |(name, one)| format!("{:.1} {name}", bytes as f64 / one))
}

pub fn warn(text: &str) {
    aside(&format!("{WARN}warning:{WARN:#} {}", clean(text)));
}

/// Shows the steps, in brief if they would fill many screens. Anything but a yes is a no.
pub fn confirm_steps(steps: &[Record], question: &str) -> bool {
    let shown = answer::for_approval(steps);
    confirm(&if steps.len() > 200 { shown.brief(8_000) } else { shown.styled(PROGRAM) }, question)
}

pub fn confirm(shown: &str, question: &str) -> bool {
    aside(shown.trim_end());
    let _ = write!(anstream::stderr(), "\n{BOLD}{question}{BOLD:#} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// Aligns columns. Each cell is cleaned, so it may hold drive text but no styles. `heading` may be empty.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let heading = heading.iter().any(|cell| !cell.is_empty()).then(|| (BOLD, heading.map(String::from)));
    let rows = rows
        .into_iter()
        .map(|row| (Style::new(), row.map(|cell| drive::text::line(&plain_paths(&cell), 300))));
    let rows: Vec<_> = heading.into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|(_, row)| row[at].width()).max().unwrap_or(0));
    let line = |(style, row): &(Style, [String; N])| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{:1$}", "", width - cell.width() + 2));
        format!("{style}{}{style:#}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
