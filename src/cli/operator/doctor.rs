//! `doctor`: checks what is configured, and nothing that is not. One problem does not hide the next.

use std::io::ErrorKind;

use agent::model::Provider;
use drive::text::count;
use guard::approvals::Ledger;
use store::Store;
use trace::seal::Key;

use super::finding::Checkup;
use super::health;
use super::look::{Site, glance};
use crate::settings::{RULES_FILE, Settings, TargetKind, rules};

const COLLECTOR: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";

pub async fn gather(settings: &Settings) -> Checkup {
    let mut checkup = Checkup::new(&settings.secrets);
    configuration(&mut checkup, settings);
    state(&mut checkup, &settings.store);
    drive(&mut checkup, settings).await;
    model(&mut checkup, settings);
    if let Some(url) = settings.vars.get(COLLECTOR) {
        match url::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) => {
                checkup.pass("collector", &format!("Spans go to {}.", url.origin().ascii_serialization()))
            }
            None => checkup.problem(
                "collector",
                &format!("{COLLECTOR} is not an http or https URL."),
                "Write it as http://host:4318, or unset it.",
            ),
        }
    }
    checkup
}

fn configuration(checkup: &mut Checkup, settings: &Settings) {
    for fault in &settings.faults {
        checkup.problem("config", &format!("{fault} The checks below ran without it."), &fault.hint);
    }
    if settings.faults.is_empty() {
        let path = &settings.config_path;
        let found = if path.is_file() { "" } else { " does not exist, so the defaults apply" };
        checkup.pass("config", &format!("{}{found}.", path.display()));
    }
    for warning in &settings.warnings {
        let (message, fix) = warning.split_once(". ").unwrap_or((warning, "See docs/settings.md."));
        checkup.note(".env", &format!("{}.", message.trim_end_matches('.')), fix);
    }
}

fn state(checkup: &mut Checkup, store: &Store) {
    let kept = [store.run_log("next"), store.plans().join("next"), store.seals().join("next")];
    let writable = kept.iter().try_for_each(|path| health::may_keep(path));
    checkup.record("state", writable.map(|()| format!("{} can be written.", store.root.display())));

    let path = Key::path(store);
    let has_logs = store.disk.list(&store.runs()).is_ok_and(|logs| !logs.is_empty());
    let fix =
        "Restore it from a backup. Without it the next run makes a new key, and older logs never verify.";
    match Key::load(store) {
        Ok(_) => checkup.pass("key", "The key that seals the logs is sound."),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            match has_logs {
                true => {
                    checkup.problem("key", &format!("The sealing key {} is missing.", path.display()), fix)
                }
                false => checkup.pass("key", "The first run makes the key that seals the logs."),
            }
        }
        Err(cause) => checkup.problem(
            "key",
            &format!("The sealing key {} cannot be used: {cause}.", path.display()),
            "Restore it from a backup, or move it away: a new key is made, and older logs never verify.",
        ),
    }
    let summary = |ledger: Ledger| {
        format!("{} pending, {}.", ledger.pending().count(), count(ledger.presets.len(), "preset"))
    };
    checkup.record("approvals", Ledger::read(store).map(summary));
}

async fn drive(checkup: &mut Checkup, settings: &Settings) {
    // The broken file may name the server, and without it the password would go to the default one.
    if settings.options.target == Some(TargetKind::Live) && !settings.faults.is_empty() {
        return checkup.note("login", "It was not tried.", "Correct the file above, then run doctor again.");
    }
    let Some(root) = checkup.require("drive", settings.root()) else { return };
    if let Some(root) = &root {
        ocr(checkup);
        if checkup.require(RULES_FILE, rules(root)).is_none() {
            return;
        }
        let has_own = root.join(RULES_FILE).exists();
        checkup.pass(
            RULES_FILE,
            if has_own { "It is valid." } else { "There is none, so the built-in rules apply." },
        );
    }
    let Some(config) = checkup.require("settings", settings.look_config("doctor")) else { return };
    let site = Site::of(&config);
    let looked = glance(config, async |run| {
        health::drive(checkup, run, &site).await;
        if let Some(list) = site.rules.parts_list() {
            let parts = run.reader.parts().await;
            checkup
                .record("parts", parts.map(|parts| format!("{list} lists {}.", count(parts.len(), "part"))));
        }
        Ok(())
    })
    .await;
    checkup.require("drive", looked);
    match health::journal(checkup, &settings.store, &site) {
        Some(activity) if activity.locked => checkup.pass("journal", "A run is writing now."),
        Some(activity) if activity.unsettled > 0 => {
            checkup.problem("journal", &health::unsettled(&activity), health::SETTLE)
        }
        Some(_) => checkup.pass("journal", "Every write is settled."),
        None => {}
    }
}

fn ocr(checkup: &mut Checkup) {
    match folder::text::ocr_tools_missing().as_slice() {
        [] => checkup.pass("ocr", "Scans can be read."),
        missing => checkup.note(
            "ocr",
            &format!("Without {} on PATH, scans are judged by their names.", missing.join(" and ")),
            "Run `apt install tesseract-ocr poppler-utils`, or `brew install tesseract poppler`.",
        ),
    }
}

fn model(checkup: &mut Checkup, settings: &Settings) {
    match checkup.require("model", settings.provider()) {
        Some(Provider::Anthropic(endpoint) | Provider::OpenAi(endpoint)) => {
            let key = if endpoint.key.is_some() { "a key" } else { "no key" };
            let (model, url) = (&endpoint.model, &endpoint.base_url);
            checkup.pass("model", &format!("{model} at {url}, with {key}. It was not contacted."));
        }
        Some(Provider::Script(_)) => checkup.pass("model", "The script can be played."),
        Some(Provider::Scripted) | None => {}
    }
}
