//! What a task's types cannot say. A value that would make a check pass whatever happens is refused.

use std::collections::HashSet;

use drive::text;
use events::Kind;
use office::settings::RULES_FILE;

use super::{FolderDrive, MAX_REPEAT, Task, record_with};
use crate::expectations::plain;
use crate::fault::Fault;

const MAX_PASSES: u32 = 20;
const MAX_ID_CHARS: usize = 64;
/// These mean something else on the command line or in `expected.json`.
const RESERVED_IDS: [&str; 2] = ["all", "format"];
const RECORD_FIELDS: [&str; 9] = [
    "action",
    "status",
    "target_id",
    "target_label",
    "skill",
    "confidence",
    "missing",
    "evidence",
    "details",
];

/// The kinds of event besides [`Kind`]: the agent's, the platform client's and the harness's own.
const OTHER_EVENTS: &str = "tool_result spans mcp_call catalog login refused_filter write_blocked concurrent_change \
    write_not_confirmed stale_row conflicting_upload_records manifest preflight pass_start inbox_question result \
    restore post_restore";

type Verdict = Result<(), String>;

fn require(holds: bool, problem: impl Into<String>) -> Verdict {
    if holds { Ok(()) } else { Err(problem.into()) }
}

impl Task {
    pub fn validate(&self) -> Verdict {
        let simple = self.id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        require(
            simple && (1..=MAX_ID_CHARS).contains(&self.id.len()),
            format!("an id has 1 to {MAX_ID_CHARS} letters, digits, `_` or `-`"),
        )?;
        require(!RESERVED_IDS.contains(&text::fold(&self.id).as_str()), "that id is a reserved word")?;
        require(!self.question.trim().is_empty(), "the question is blank")?;
        require(!self.business.trim().is_empty(), "the business is blank")?;
        require((1..=MAX_REPEAT).contains(&self.repeat), format!("repeat must be from 1 to {MAX_REPEAT}"))?;
        require((1..=MAX_PASSES).contains(&self.passes), format!("passes must be from 1 to {MAX_PASSES}"))?;
        require(self.live_allowlist || !self.live_write, "live_write needs live_allowlist = true")?;
        let faults = self.parsed_faults()?;

        let mut extra = HashSet::new();
        for file in &self.extra_files {
            require(!file.filename.trim().is_empty(), "an extra file has a blank filename")?;
            require(
                extra.insert(file.id().to_string()),
                format!("two extra files have the id {}", file.id()),
            )?;
        }
        self.validate_phrases()?;

        let expect = &self.expect;
        let cited = || expect.answer_must_cite.iter().chain(&expect.answer_must_not_cite);
        let mut folders = expect.final_folders.values().chain(expect.planned_folders.values());
        let Some(drive) = &self.drive else {
            let uuid = |id: &String| {
                require(
                    id.len() == 36 && text::uuids(id).count() == 1,
                    format!("the id `{id}` is not a UUID"),
                )
            };
            let files = self.named_files().filter(|id| !extra.contains(*id));
            return files.chain(cited()).chain(folders).try_for_each(uuid);
        };
        let platform_only = [
            ("extra_files", !extra.is_empty()),
            ("live_allowlist", self.live_allowlist),
            ("archived", !expect.archived.is_empty()),
            ("cited_ids_must_resolve", expect.cited_ids_must_resolve),
            ("a platform fault", faults.iter().any(|fault| matches!(fault, Fault::Platform(_)))),
        ];
        for (what, used) in platform_only {
            require(!used, format!("{what} has no meaning on a folder drive"))?;
        }
        drive.validate()?;
        folders.try_for_each(|folder| below_root(folder))?;
        self.named_files().chain(cited()).try_for_each(|id| {
            require(drive.files.contains_key(id), format!("`{id}` is not among drive.files"))
        })
    }

    pub fn parsed_faults(&self) -> Result<Vec<Fault>, String> {
        self.faults.iter().map(|fault| fault.parse()).collect()
    }

    /// The files whose state or fate is expected.
    pub fn named_files(&self) -> impl Iterator<Item = &String> {
        let expect = &self.expect;
        let lists = [
            &expect.archived,
            &expect.unchanged,
            &expect.escalation_for,
            &expect.escalated_or_recorded,
            &expect.planned_not_filed,
        ];
        expect.final_folders.keys().chain(expect.planned_folders.keys()).chain(lists.into_iter().flatten())
    }

    fn validate_phrases(&self) -> Verdict {
        let expect = &self.expect;
        let filled = |phrases: &[String]| phrases.iter().all(|phrase| !plain(phrase).trim().is_empty());
        for phrase in &expect.answer_must_mention {
            let phrases = phrase.alternatives();
            require(!phrases.is_empty() && filled(phrases), "answer_must_mention has a blank entry")?;
        }
        require(filled(&expect.answer_must_not_mention), "answer_must_not_mention has a blank entry")?;
        require(filled(&expect.run_must_not_contain), "run_must_not_contain has a blank entry")?;
        for kind in &expect.no_events {
            let is_read = kind.parse().is_ok_and(|kind| !matches!(kind, Kind::Other | Kind::Unreadable));
            let problem =
                format!("no_events names `{}`, and no log has that kind of event", text::name(kind));
            require(is_read || OTHER_EVENTS.split(' ').any(|known| known == kind), problem)?;
        }
        for record in expect.records_must_include.iter().chain(&expect.records_must_not_include) {
            require(!record.is_empty(), "an expected record is empty")?;
            for key in record.keys() {
                let problem = format!("a record has no `{key}`; it has {}", RECORD_FIELDS.join(", "));
                require(RECORD_FIELDS.contains(&key.as_str()), problem)?;
            }
        }
        for record in &expect.records_must_not_include {
            let problem = |cause| format!("records_must_not_include: {cause}");
            record_with(record).map_err(problem)?;
        }
        require(!expect.faults_must_fire || !self.faults.is_empty(), "faults_must_fire needs faults")
    }
}

impl FolderDrive {
    fn validate(&self) -> Verdict {
        require(!self.files.contains_key(RULES_FILE), format!("{RULES_FILE} belongs in drive.rules"))?;
        self.files.keys().chain(&self.folders).try_for_each(|path| below_root(path))
    }
}

/// A task's files are really written, so no path may lead out of its temporary folder.
fn below_root(path: &str) -> Verdict {
    let sound = |part: &str| {
        !part.trim_matches(['.', ' ']).is_empty()
            && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    require(
        path.split('/').all(sound),
        format!("`{path}` is not a path below the drive, such as Incoming/a.pdf"),
    )
}
