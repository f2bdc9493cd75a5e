//! The schemas of the tools' results. They are open, since a later version may add fields.

use guard::{APPLY_PLAN, APPROVAL_STATUS, MOVE_FILE, OPEN_QUESTIONS, UNDO_RUN};
use serde_json::{Map, Value, json};
use skills::Skill;

/// A field's name, its JSON types, whether every success has it, and its meaning.
type Field = (&'static str, &'static str, bool, &'static str);

const RUN: Field = ("run", "string", true, "The id that undo_run takes.");
const WRITES: Field = ("writes", "integer", true, "How many writes landed or may have.");
const BY_FOLDER: Field = ("by_folder", "object", true, "How many files each folder holds.");

const MEANT: Field = ("files", "array", true, "The files that were meant.");
const PAGE: Field = ("page", "object", false, "This page's offset and count, the total, and next_offset.");

/// docs/mcp.md describes these once, so that the list of tools need not do so for each.
const ANY_TOOL: &[Field] = &[
    ("answer_text", "string", false, ""),
    ("records", "array", false, ""),
    ("summarised", "object", false, ""),
    ("sample", "boolean", false, ""),
    ("error", "object", false, ""),
    ("approval", "object", false, ""),
];

fn fields(tool: &str) -> &'static [Field] {
    match (tool.parse(), tool) {
        (Ok(Skill::FindDrawing), _) => &[
            ("found", "boolean", true, "Whether the part is known. It may still have no current drawing."),
            ("part", "string", true, "The part's code."),
            (
                "current",
                "array object null",
                true,
                "The current drawing. Empty or null if none can be named.",
            ),
            ("conflicts", "array", true, "What keeps a drawing from being named."),
            ("lookalikes", "array", true, "Other parts whose codes look alike."),
            ("verdict", "string null", false, "What the revision that was asked about is."),
        ],
        (Ok(Skill::TriageFolder), _) => &[
            (
                "folder",
                "string null",
                true,
                "The folder that was looked at. Null if there is no such folder.",
            ),
            ("plan", "string null", true, "The id that apply_plan takes. Null if there is nothing to do."),
            ("mode", "string", true, "`plan` if nothing was changed, else `apply`."),
            ("files", "array", false, "What is to become of each file."),
            PAGE,
        ],
        (Ok(Skill::FindDuplicates), _) => &[("groups", "array", true, "Each original with its copies.")],
        (Ok(Skill::DriveOverview), _) => &[
            ("records_total", "integer", true, "How many files there are."),
            ("in_folders", "integer", true, "How many of them are in a folder."),
            BY_FOLDER,
        ],
        (Ok(Skill::ListFiles), _) => &[
            ("shown", "integer", true, "How many files this seat may see. The first record names them."),
            ("withheld", "integer", true, "How many it may not."),
            BY_FOLDER,
            PAGE,
        ],
        (Ok(Skill::ExplainAccess), _) => &[
            ("app", "string null", true, "The app that the request belongs to."),
            ("allowed_apps", "array null", true, "The apps that this seat can open."),
        ],
        (Ok(Skill::RemoveFile), _) => &[MEANT],
        (Ok(Skill::FileContents), _) => &[MEANT, PAGE],
        (Ok(Skill::SearchFiles), _) => &[
            ("files", "array", true, "The best matches, each with its id and a snippet."),
            ("matches", "integer", true, "How many documents match in all."),
            ("unreadable", "integer", true, "How many files could not be read, and so were not searched."),
            PAGE,
        ],
        (Ok(Skill::DrawingHolders), _) => &[(
            "holders",
            "array",
            true,
            "Each with who, the part, the revision that they hold, and its standing.",
        )],
        (Ok(Skill::CompareRevisions), _) => &[
            ("part", "string", true, "The part's code."),
            ("from", "string", true, "The earlier revision."),
            ("to", "string", true, "The later revision."),
            ("sheets", "array", true, "Each pair of sheets, with its likeness and the words that changed."),
        ],
        (Ok(Skill::DrawingRegister), _) => &[
            ("parts", "integer", true, "How many parts there are."),
            ("with_problems", "integer", true, "How many of them have no current drawing, or a problem."),
            PAGE,
        ],
        (Ok(Skill::ShowFile), _) => &[
            ("file", "string", false, "Its path now. Absent unless one file was meant."),
            ("moves", "array", false, "The moves that brought it there, oldest first."),
        ],
        (Ok(Skill::RecentActivity), _) => &[("moves", "integer", true, "How many moves there were."), PAGE],
        (Ok(Skill::LookUp), _) => &[
            ("as", "string", true, "How the words were taken: part, file, folder or search."),
            ("words", "string", true, "The words, with any slip of spelling mended."),
            ("part", "string null", true, "The part that they name, or that the best match shows."),
            PAGE,
        ],
        (_, OPEN_QUESTIONS) => &[("open", "integer", true, "How many questions are open."), PAGE],
        (_, APPROVAL_STATUS) => &[("state", "string", true, "pending, approved, rejected or gone.")],
        (_, APPLY_PLAN | MOVE_FILE) => &[RUN, WRITES],
        (_, UNDO_RUN) => &[RUN, WRITES, ("undone", "string", true, "The run that was undone.")],
        // A drive's own read gives whatever the drive answers.
        _ => &[],
    }
}

pub(super) fn schema(tool: &str) -> Value {
    let property = |&(name, types, _, meaning): &Field| {
        // Some clients read only one type per schema, so a choice is spelled out.
        let mut schema = match types.contains(' ') {
            true => json!({"anyOf": types.split(' ').map(|kind| json!({"type": kind})).collect::<Value>()}),
            false => json!({"type": types}),
        };
        if !meaning.is_empty() {
            schema["description"] = meaning.into();
        }
        (name.to_string(), schema)
    };
    let properties: Map<_, _> = fields(tool).iter().chain(ANY_TOOL).map(property).collect();
    let required: Vec<_> = fields(tool).iter().filter(|field| field.2).map(|field| field.0).collect();
    // Clients hold an error's result against this schema too.
    json!({"type": "object", "properties": properties, "anyOf": [{"required": required}, {"required": ["error"]}]})
}
