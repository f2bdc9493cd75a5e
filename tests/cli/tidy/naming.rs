//! Folders and files as a person names them in a command or a question.

use super::*;

#[test]
fn the_incoming_folder_is_the_one_that_the_rules_name() {
    let share = drive(&["Scans/INV-1.txt", "Old/Incoming/INV-2.txt"]);
    share.file("filing.toml", format!("incoming = 'Scans'\n{}", rule("^INV-", "Accounts")));
    says(&share.user.json(&["ask", "Tidy the incoming folder.", "--apply"], 0), &["Scans: 1 moved"]);
    says(&share.user.json(&["duplicates", "incoming"], 0), &["Scans"]);
}

#[test]
fn a_nested_folder_is_tidied_by_its_bare_name() {
    let share = drive(&["Office/Post/INV-1.txt", "Incoming/"]);
    share.file("filing.toml", rule("^INV-", "Accounts"));
    share.user.json(&["tidy", "post", "--apply"], 0);
    has(&share, &["Accounts/INV-1.txt"]);
    says(
        &share.folder("Shop/Post").user.json(&["tidy", "post"], 0),
        &["one of these: Office/Post, Shop/Post"],
    );
}

#[test]
fn a_file_does_not_move_to_another_folder_than_the_one_that_was_asked_for() {
    let share = drive(&["Incoming/INV-1.txt", "Accounts/Invoices/", "Payroll/"]);
    share.file("filing.toml", rule("^INV-", "Accounts/Invoices"));
    let ask = |to: &str| share.user.json(&["ask", &format!("Move INV-1.txt to {to}."), "--apply"], 0);
    says(&ask("Payroll"), &["but the request names Payroll", "!moved"]);
    says(&ask("a new folder called Bin"), &["!moved"]);
    says(&ask("accounts"), &["moved to Accounts/Invoices"]);
}

#[test]
fn a_suggested_command_names_the_very_file() {
    let share = drive(&["Incoming/scan  1.txt"]);
    tidy(&share);
    let listed = share.user.run(&["inbox", "list"]).stdout;
    assert!(listed.contains("inbox resolve \"Incoming/scan  1.txt\""), "{listed}");
    let rename = ["inbox", "resolve", "Incoming/scan  1.txt", "--to", "Misc", "--as", "NUL.txt"];
    refused(&share, &rename, "bad_arguments", "every disk");
}

#[test]
fn the_parts_list_and_the_weights_are_taken_as_written() {
    let share = drive(&["Incoming/PO_1.txt", "Purchasing/PO_2.txt", "Purchasing/PO_3.txt", "D/K-1_RevA.pdf"]);
    share.file("Eng/parts.csv", "code,name\nK-1,Knob\n");
    share.file(
        "filing.toml",
        "[drawings]\nparts = '.\\Eng\\parts.csv'\n[scoring.weights]\nfilename_pattern = 4294967295\n",
    );
    says(&share.user.json(&["find", "K-1"], 0), &["Knob"]);
    says(&tidy(&share), &["1 moved"]);
}

#[test]
fn an_undo_that_can_do_nothing_says_how_to_reach_an_earlier_run() {
    let share = drive(&["Incoming/INV-1.txt"]);
    tidy(share.file("filing.toml", rule("^INV-", "Accounts")));
    share.file("Accounts/INV-1.txt", "edited since");
    says(&share.user.json(&["undo", "last"], 0), &["1 skipped", "To undo an earlier one"]);
}
