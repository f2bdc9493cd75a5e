//! Looks for secrets in what could be published.
//!
//! Invariant: a finding is a file, a line and a rule. What was found is never printed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use regex::bytes::Regex;

use crate::error::{Context, Exit, Result};
use crate::repo::Repo;

/// Exact made-up values, each with the reason that it is harmless. No file or rule can be exempted.
const HARMLESS: &str = "verify/not-secrets.toml";
/// Scanned whole, whether git tracks them or not.
const FOLDERS: [&str; 2] = ["runs", "fixtures"];
const ALSO: &str = "also";
const SECRET_NAME: &str = r"(?i:password|passwd|secret|secret_?(?:access_)?key|token|api[_-]?key)";

/// In each pattern, the first group is the secret.
fn shapes() -> [(&'static str, String); 10] {
    [
        ("private-key", r"(-----BEGIN [A-Z ]*PRIVATE KEY)".into()),
        ("aws-key", r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b".into()),
        ("github-token", r"\b(gh[pousr]_\w{30,}|github_pat_\w{30,})".into()),
        ("slack-token", r"\b(xox[abprs]-[\w-]{10,})".into()),
        ("api-key", r"\b(sk-[\w-]*[[:alnum:]]{16}[\w-]*)".into()),
        ("jwt", r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})".into()),
        ("bearer-token", r"(?i:bearer) +([\w.~+/=-]{20,})".into()),
        ("url-password", r#"://[\w.%+-]+:([^\s/@"'{$]+)@"#.into()),
        // Quotes may be escaped, as in JSON inside a log. `[`, `{`, `<` and `$` open a mask or a placeholder.
        (
            "quoted-secret",
            format!(r#"{SECRET_NAME}\\?["']?(?:: &str)? *[:=] *\\?["']([^\s"'\\\[{{<$),][^\s"'\\]{{7,}})"#),
        ),
        ("variable-secret", r#"(?:PASSWORD|SECRET|TOKEN|_KEY)=([\w+/][^\s"'\\]{7,})"#.into()),
    ]
}

struct Scanner {
    rules: Vec<(&'static str, Regex)>,
    harmless: BTreeMap<String, String>,
    findings: BTreeSet<(String, usize, &'static str)>,
}

pub fn run(repo: &Repo, history: bool, also: &[String]) -> Result<Exit> {
    let mut scanner = Scanner::new(&repo.read(HARMLESS)?, also)?;
    let mut files = BTreeSet::from_iter(repo.ask_git(&["ls-files", "-z"])?);
    for folder in FOLDERS {
        files.extend(repo.files_below(folder)?);
    }
    for file in files.iter().filter(|file| repo.root.join(file).is_file()) {
        let bytes = fs::read(repo.root.join(file)).context(format!("read {}", scanner.printable(file)))?;
        scanner.scan(file, &bytes);
    }
    if history {
        scanner.scan_history(repo).context("read the history")?;
    }
    for (file, line, rule) in &scanner.findings {
        println!("{file}:{line}: {rule}");
    }
    if scanner.findings.is_empty() {
        eprintln!(
            "No secret was found in {} files{}.",
            files.len(),
            if history { " or the history" } else { "" }
        );
        return Ok(Exit::Holds);
    }
    Err(Exit::Fails
        .because(format!("Revoke and remove each real secret. List a made-up value in {HARMLESS}.")))
}

impl Scanner {
    fn new(harmless: &str, also: &[String]) -> Result<Self> {
        let mut rules = Vec::new();
        for (rule, shape) in shapes() {
            rules.push((rule, Regex::new(&format!("(?-u){shape}")).context("compile a rule")?));
        }
        for text in also {
            let in_json = serde_json::Value::from(text.as_str()).to_string();
            let in_json = in_json.get(1..in_json.len() - 1).unwrap_or(text);
            let either = Regex::new(&format!("({}|{})", regex::escape(text), regex::escape(in_json)));
            // The cause would quote the text.
            rules.push((ALSO, either.map_err(|_| "it is too long").context("search for the --also text")?));
        }
        let harmless = toml::from_str(harmless).map_err(|_| "each line must be \"VALUE\" = \"reason\"");
        Ok(Self { rules, harmless: harmless.context(format!("load {HARMLESS}"))?, findings: BTreeSet::new() })
    }

    /// Line 0 stands for the file's name.
    fn scan(&mut self, file: &str, bytes: &[u8]) {
        let mut found = Vec::new();
        if matches!(file.rsplit(['/', ':']).next(), Some(".env" | "audit.key")) && !self.is_harmless(bytes) {
            found.push((0, "secret-file"));
        }
        for (rule, pattern) in &self.rules {
            if pattern.is_match(file.as_bytes()) {
                found.push((0, rule));
            }
            for secret in pattern.captures_iter(bytes).filter_map(|groups| groups.get(1)) {
                if *rule == ALSO || !self.is_harmless(secret.as_bytes()) {
                    found.push((
                        1 + bytes.iter().take(secret.start()).filter(|byte| **byte == b'\n').count(),
                        rule,
                    ));
                }
            }
        }
        for (line, rule) in found {
            self.findings.insert((self.printable(file), line, rule));
        }
    }

    fn is_harmless(&self, value: &[u8]) -> bool {
        self.harmless.contains_key(String::from_utf8_lossy(value).trim())
    }

    fn printable(&self, file: &str) -> String {
        let mask = |name: Vec<u8>, (_, pattern): &(_, Regex)| pattern.replace_all(&name, b"***").into_owned();
        String::from_utf8_lossy(&self.rules.iter().fold(file.into(), mask)).escape_debug().to_string()
    }

    /// Every version of every file, and every commit message, each named `OBJECT:path`.
    fn scan_history(&mut self, repo: &Repo) -> io::Result<()> {
        let no_pipe = || io::Error::other("git has no output");
        let mut list = repo.git(&["rev-list", "--objects", "--all"]).stdout(Stdio::piped()).spawn()?;
        let mut show = repo
            .git(&["cat-file", "--batch=%(objectsize) %(objectname):%(rest)"])
            .stdin(list.stdout.take().ok_or_else(no_pipe)?)
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut objects, mut header) = (BufReader::new(show.stdout.take().ok_or_else(no_pipe)?), Vec::new());
        while objects.read_until(b'\n', &mut header)? > 0 {
            let line = String::from_utf8_lossy(&header);
            let (size, name) = line.trim_end().split_once(' ').unwrap_or_default();
            let (size, mut bytes) = (size.parse::<u64>().map_err(io::Error::other)?, Vec::new());
            // A newline follows each object.
            objects.by_ref().take(size + 1).read_to_end(&mut bytes)?;
            self.scan(name, &bytes);
            header.clear();
        }
        if list.wait()?.success() && show.wait()?.success() {
            Ok(())
        } else {
            Err(io::Error::other("git failed"))
        }
    }
}
