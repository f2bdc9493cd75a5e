//! Shell completions and the man page, both made from the command line's own definition.

use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use serde_json::json;

use crate::cli::Output;
use crate::cli::args::Cli;

pub fn print(out: Output, text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    out.show(&json!({"ok": true, "text": text}), || text.to_string());
    true
}

/// Made in memory, since the generator panics on a closed pipe.
pub fn completions(shell: Shell) -> Vec<u8> {
    let (mut command, mut script) = (Cli::command(), Vec::new());
    let name = command.get_name().to_string();
    clap_complete::generate(shell, &mut command, name, &mut script);
    script
}

/// One page holds every command, so there is one file to install. Writing to memory cannot fail.
pub fn man_page() -> Vec<u8> {
    let (mut command, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
    command.build();
    let man = Man::new(command.clone());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        let _ = section(&man, &mut page);
    }
    page.extend(b".SH COMMANDS\n");
    describe_below(&command, command.get_name(), &mut page);
    page
}

fn describe_below(parent: &Command, path: &str, page: &mut Vec<u8>) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (path, mut text) = (format!("{path} {}", command.get_name()), Vec::new());
        let shared = |arg: &Arg| arg.is_global_set() || arg.get_id() == "help";
        let man = Man::new(command.clone().mut_args(|arg| if shared(&arg) { arg.hide(true) } else { arg }));
        let _ = man.render_description_section(&mut text);
        let _ = man.render_options_section(&mut text);
        page.extend(format!(".SS \"{path}\"\n").bytes());
        let lines = text.split_inclusive(|byte| *byte == b'\n');
        page.extend(lines.filter(|line| !line.starts_with(b".SH")).flatten());
        describe_below(command, &path, page);
    }
}
