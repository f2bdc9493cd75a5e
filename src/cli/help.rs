//! `--help`: the commands in groups, and for each an example and only the options that bear on it.
//!
//! Invariant: every command is in one group, and its example parses. Held by `every_command_has_a_group_and_an_example`.

use std::fmt::Write;

use clap::{Arg, Command, CommandFactory};

use super::args::Cli;

/// Which of the options that every command takes have an effect on one. Each holds those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Uses {
    /// Only our own records.
    NoDrive,
    Folder,
    AnyDrive,
    Writes,
    Tools,
    Model,
}

use Uses::*;

/// A command's name, the rest of its example, and what it uses.
type Entry = (&'static str, &'static str, Uses);

const GROUPS: [(&str, &[Entry]); 7] = [
    (
        "Every day",
        &[
            ("find", "BRK-1040 --revision C", AnyDrive),
            ("search", "zinc plating --since 2026-01", Folder),
            ("tidy", "--apply", Writes),
            ("inbox", "resolve scan0042.pdf --to Quality", Writes),
            ("undo", "last --preview", Writes),
            ("ask", "\"What is in Incoming?\"", Model),
            ("serve", "--apply --listen 0.0.0.0:8640", Folder),
        ],
    ),
    (
        "Drawings and documents",
        &[
            ("show", "BRK-1040_RevC.pdf", Folder),
            ("compare", "BRK-1040 --out changes.png", Folder),
            ("pack", "BRK-1040 FLG-4120 --to Acme --out job.zip", Folder),
            ("holders", "--stale", Folder),
            ("duplicates", "Quality", AnyDrive),
        ],
    ),
    (
        "Filing later, or by itself",
        &[("plans", "show 8a1c", NoDrive), ("apply", "8a1c", Writes), ("watch", "--apply", Folder)],
    ),
    (
        "Looking back",
        &[
            ("status", "", AnyDrive),
            ("daily", "--since 7d", AnyDrive),
            ("cockpit", "--web", Writes),
            ("runs", "show last", NoDrive),
            ("why", "last INV-2045.pdf", NoDrive),
            ("audit", "verify last", NoDrive),
        ],
    ),
    (
        "Setting up",
        &[
            ("demo", "shop", NoDrive),
            ("init", "/mnt/share", Folder),
            ("evaluate", "--root /mnt/share", Folder),
            ("users", "add cora --role controller", NoDrive),
            ("index", "", Folder),
            ("preflight", "", Writes),
            ("doctor", "", Model),
            ("drives", "list", Folder),
            ("prune", "--older-than 90", NoDrive),
            ("completions", "bash", NoDrive),
            ("man", "", NoDrive),
        ],
    ),
    (
        "Assistants",
        &[
            ("mcp", "serve --root /mnt/share", Tools),
            ("approvals", "approve 3f9c01ab", Writes),
            ("tools", "lint", AnyDrive),
        ],
    ),
    (
        "Testing",
        &[
            ("selftest", "", NoDrive),
            ("smoke", "", AnyDrive),
            ("whoami", "", AnyDrive),
            ("harness", "run all", Model),
        ],
    ),
];

const FIRST_STEPS: &str = "Try it on a sample shop:
  files-agent demo shop && cd shop
  files-agent find BRK-1040
  files-agent tidy

For a command's options and an example: files-agent COMMAND --help";

fn bears_on(option: &str, (name, _, uses): Entry) -> bool {
    match option {
        "root" => uses >= Folder,
        "target" | "fixture" | "business" | "allow_http" | "max_calls" => uses >= AnyDrive,
        "live_apply" => uses >= Writes,
        "permission_mode" | "approve_scoped" => uses >= Writes || matches!(name, "watch" | "serve"),
        "max_tool_calls" => uses >= Tools,
        "model" | "model_script" | "max_turns" | "max_usd" => uses == Model,
        _ => true,
    }
}

fn example((name, rest, _): Entry) -> String {
    format!("files-agent {name} {rest}").trim_end().into()
}

/// Hidden options still parse, as they always have.
fn keeping_to(entry: Entry, command: Command) -> Command {
    let hide = |arg: Arg| {
        if arg.is_global_set() && !bears_on(arg.get_id().as_str(), entry) { arg.hide(true) } else { arg }
    };
    command.mut_args(hide).mut_subcommands(|below| keeping_to(entry, below))
}

/// The command line, for printing help. It takes longer to make than the one that parses.
pub fn command() -> Command {
    let (mut top, mut listing) = (Cli::command(), String::new());
    top.build();
    let heading = *top.get_styles().get_header();
    for (title, entries) in GROUPS {
        let _ = writeln!(listing, "{heading}{title}:{heading:#}");
        for &entry in entries {
            let about =
                top.find_subcommand(entry.0).and_then(Command::get_about).cloned().unwrap_or_default();
            let _ = writeln!(listing, "  {:<12} {about}", entry.0);
            let after = format!("{heading}Example:{heading:#}\n  {}", example(entry));
            top = top.mut_subcommands(|it| {
                if it.get_name() == entry.0 { keeping_to(entry, it).after_help(&after) } else { it }
            });
        }
        listing.push('\n');
    }
    let is_general =
        |arg: &Arg| matches!(arg.get_id().as_str(), "root" | "config" | "json" | "help" | "version");
    top.mut_args(|arg| if is_general(&arg) { arg } else { arg.hide(true) }).help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}\n\n{FIRST_STEPS}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_command_has_a_group_and_an_example() {
        let entries = || GROUPS.iter().flat_map(|(_, entries)| entries.iter().copied());
        let mut grouped = Vec::from_iter(entries().map(|(name, ..)| name.to_string()));
        let mut all = Vec::from_iter(Cli::command().get_subcommands().map(|it| it.get_name().to_string()));
        grouped.sort();
        all.sort();
        assert_eq!(grouped, all);
        for example in entries().map(example) {
            assert!(Cli::try_parse_from(example.split(' ')).is_ok(), "{example}");
        }
    }
}
