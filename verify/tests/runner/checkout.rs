//! A small repository whose map holds: one source file, one feature and one check.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

pub const FEATURE: &str = "verify/features/one.md";

/// A file that `cargo test` has built. With `--test` it skips the runner, so filter by name instead.
pub fn built(path: &str) -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join(path)
}

pub struct Checkout(tempfile::TempDir);

impl Checkout {
    pub fn new() -> Self {
        let checkout = Self(tempfile::tempdir().unwrap());
        for (path, text) in [
            ("VERIFY.md", "How to verify\n"),
            (".gitignore", "/target\n/runs\n"),
            ("verify/not-secrets.toml", ""),
            ("src/one/a.rs", "a\n"),
        ] {
            checkout.write(path, text);
        }
        checkout.feature("one", "true");
        checkout.oracle("run = 'true'");
        checkout.sh("git init -q; git add -A; git commit -qm Start; $V stamp; git commit -qam Stamp", 0);
        checkout
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Adds an unverified feature, and locks it.
    pub fn feature(&self, name: &str, run: &str) {
        let text = format!(
            "+++\nfeature = '{name}'\nsource_commit = ''\nlast_verified_at = '2020-01-01'\n\
             verification_status = 'unverified'\ncovers = ['src/one']\n\
             [[drive]]\nid = 'item'\nexpect = 'It works.'\nrun = '{run}'\n+++\nProse\n"
        );
        self.write(&format!("verify/features/{name}.md"), &text);
        self.sh("$V lock --update test", 0);
    }

    /// Makes the oracle one check with these keys, and locks it.
    pub fn oracle(&self, keys: &str) {
        let text = format!("version = 1\n[[checks]]\nid = 'A1'\ninvariant = 'It holds.'\n{keys}\n");
        self.write("verify/acceptance.toml", &text);
        self.sh("$V lock --update test", 0);
    }

    /// Runs a script in which `$V` is the runner, and gives all that it printed. The product is `echo`.
    #[track_caller]
    pub fn sh(&self, script: &str, code: i32) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-ec", &format!("exec 2>&1; {script}")]).current_dir(self.0.path()).env_clear();
        bash.env("PATH", env::var_os("PATH").unwrap()).env("TMPDIR", self.path("target"));
        bash.env("V", built("examples/verify")).env("FILES_AGENT_BIN", "/bin/echo");
        for role in ["AUTHOR", "COMMITTER"] {
            bash.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        let output = bash.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert_eq!(output.status.code(), Some(code), "{script}\n{text}");
        text
    }

    #[track_caller]
    pub fn says(&self, script: &str, code: i32, words: &str) {
        let text = self.sh(script, code);
        assert!(text.contains(words), "{script} did not say {words:?}:\n{text}");
    }
}
