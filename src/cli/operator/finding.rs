//! The outcome of a list of checks, as `doctor`, `preflight` and `selftest` give it.

use drive::text::{count, line};
use serde::Serialize;
use supervision::Result;
use trace::Secrets;

use crate::cli::output::{BAD, BOLD, GOOD, WARN};

const LONGEST_TEXT: usize = 600;

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Level {
    Ok,
    /// Worth knowing, and no failure.
    Note,
    Problem,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    message: String,
    /// Every note and problem has one.
    fix: Option<String>,
}

#[derive(Serialize)]
pub struct Checkup {
    /// No finding is a problem.
    pub ok: bool,
    findings: Vec<Finding>,
    #[serde(skip)]
    secrets: Secrets,
}

impl Checkup {
    pub fn new(secrets: &Secrets) -> Self {
        Self { ok: true, findings: Vec::new(), secrets: secrets.clone() }
    }

    fn add(&mut self, check: &'static str, level: Level, message: &str, fix: Option<&str>) {
        let safe = |text: &str| line(&self.secrets.mask(text), LONGEST_TEXT);
        self.ok &= level != Level::Problem;
        self.findings.push(Finding { check, level, message: safe(message), fix: fix.map(safe) });
    }

    pub fn pass(&mut self, check: &'static str, message: &str) {
        self.add(check, Level::Ok, message, None);
    }

    pub fn note(&mut self, check: &'static str, message: &str, fix: &str) {
        self.add(check, Level::Note, message, Some(fix));
    }

    pub fn problem(&mut self, check: &'static str, message: &str, fix: &str) {
        self.add(check, Level::Problem, message, Some(fix));
    }

    /// An error becomes a problem, with its hint as the fix.
    pub fn require<T>(&mut self, check: &'static str, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.problem(check, &error.message, &error.hint)).ok()
    }

    /// As [`Checkup::require`], and a success is listed too.
    pub fn record(&mut self, check: &'static str, result: Result<String>) {
        if let Some(message) = self.require(check, result) {
            self.pass(check, &message);
        }
    }

    /// Ends with `well`, or with the number of problems, each called a `fault`.
    pub fn text(&self, well: &str, fault: &str) -> String {
        let width = self.findings.iter().map(|finding| finding.check.len()).max().unwrap_or(0);
        let entry = |Finding { check, level, message, fix }: &Finding| {
            let style = match level {
                Level::Ok => GOOD,
                Level::Note => WARN,
                Level::Problem => BAD,
            };
            let fix = fix.as_ref().map(|fix| format!("{:9}{:width$}  {BOLD}fix:{BOLD:#} {fix}\n", "", ""));
            format!("{style}{level:7}{style:#}  {check:width$}  {message}\n{}", fix.unwrap_or_default())
        };
        let verdict = match self.findings.iter().filter(|finding| finding.level == Level::Problem).count() {
            0 => format!("{GOOD}{BOLD}{well}{BOLD:#}"),
            problems => format!("{BAD}{}.{BAD:#}", count(problems, fault)),
        };
        format!("{}\n{verdict}", self.findings.iter().map(entry).collect::<String>())
    }
}
