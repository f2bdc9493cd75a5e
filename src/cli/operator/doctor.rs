//! `doctor`: checks what is configured, and nothing that is not. One problem does not hide the next.

use agent::model::Provider;
use drive::text::count;
use guard::approvals::{Ledger, Ruling};
use office::look::{Site, glance};
use office::views::status;
use store::Store;
use supervision::{Code, Error};
use trace::seal::Key;

use super::finding::Checkup;
use super::health;
use crate::settings::{RULES_FILE, Settings, TargetKind, rules};

pub async fn gather(settings: &Settings) -> Checkup {
    let mut checkup = Checkup::new(&settings.secrets);
    configuration(&mut checkup, settings);
    state(&mut checkup, &settings.store);
    drive(&mut checkup, settings).await;
    model(&mut checkup, settings);
    match trace::Destination::from_environment() {
        Ok(Some(to)) => {
            checkup.pass("collector", &format!("Spans go to {}.", to.url.origin().ascii_serialization()))
        }
        Ok(None) => {}
        Err(why) => checkup.problem("collector", &why, "Correct it, or unset it."),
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

    let key = Key::damage(store).map_or(Ok(()), Err);
    let sound = match store.disk.read(&Key::path(store)) {
        Ok(_) => "The key that seals the logs is sound.",
        Err(_) => "The first run makes the key that seals the logs.",
    };
    checkup.record("key", key.map(|()| sound.into()));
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
        ocr(checkup, settings);
        if checkup.require(RULES_FILE, rules(root)).is_none() {
            return;
        }
        let has_own = root.join(RULES_FILE).exists();
        checkup.pass(
            RULES_FILE,
            if has_own { "It is valid." } else { "There is none, so the built-in rules apply." },
        );
    }
    let config = settings.look_config("doctor");
    let is_of_the_drive =
        |error: &Error| error.is_of_the_drive() || matches!(error.code, Code::WrongDrive | Code::NotFound);
    let check = if config.as_ref().is_err_and(is_of_the_drive) { "drive" } else { "settings" };
    let Some(config) = checkup.require(check, config) else { return };
    let site = Site::of(&config);
    denials_elsewhere(checkup, &settings.store, &site);
    let looked = glance(config, async |run| {
        health::drive(checkup, run, &site).await;
        if site.root.is_some()
            && let Ok(folders) = run.reader.folders().await
        {
            super::desk::check(checkup, settings, &site, &folders);
        }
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
            checkup.problem("journal", &status::unsettled(activity.unsettled), status::SETTLE)
        }
        Some(_) => checkup.pass("journal", "Every write is settled."),
        None => {}
    }
}

/// The count of presets must not pass for protection of this drive.
fn denials_elsewhere(checkup: &mut Checkup, store: &Store, site: &Site) {
    let presets = Ledger::read(store).map(|ledger| ledger.presets).unwrap_or_default();
    for preset in presets.iter().filter(|preset| preset.ruling == Ruling::Deny) {
        if let Some(other) = preset.drive.as_ref().filter(|drive| **drive != site.history) {
            checkup.note(
                "approvals",
                &format!("Preset {} denies on {other}, which is another drive.", preset.id),
                "To deny the same here, give the preset again with this --root.",
            );
        }
    }
}

fn ocr(checkup: &mut Checkup, settings: &Settings) {
    match folder::text::has_ocr() {
        true if let Err(why) = settings.languages().require() => checkup.note(
            "ocr",
            &format!("Scans are judged by their names, as {why}."),
            "Install it, or correct `languages` in the config.",
        ),
        true => checkup.pass("ocr", "Scans can be read."),
        false => checkup.note(
            "ocr",
            "Without tesseract on PATH, scans are judged by their names.",
            "Run `apt install tesseract-ocr` or `brew install tesseract`. For Windows, see docs/install.md.",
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
