use serde_json::json;

use super::*;

const COPY: &str = "82f83d94-5a46-4df3-9ee1-61e8b3c79d6e";

#[tokio::test]
async fn each_report_says_what_the_sample_holds() {
    let mut sample = Sample::new();
    sample.row("fc0c5bd1").description = "Canary".into();
    sample.row("1ee27946").can_delete = true;
    let file = |words: &str| json!({"file": words});
    let cases: [(Skill, Value, &[&str]); 17] = [
        (
            Skill::DriveOverview,
            json!({}),
            &["113 files", "30 of them", "says 15", "entity_type", "Incoming has 18"],
        ),
        (Skill::ListFiles, json!({}), &["30 files visible", "83 withheld", "scan0042.pdf", "!-attachment-"]),
        (
            Skill::FindDuplicates,
            json!({}),
            &["2 possible duplicates", COPY, "(732439a0", "not byte-verified", "hashes: 14"],
        ),
        (Skill::FindDuplicates, json!({"folder_name": "hr"}), &["No duplicates found"]),
        (Skill::FindDuplicates, json!({"folder_name": "Attic"}), &["No folder is named", "Purchasing"]),
        (Skill::ExplainAccess, json!({"request": "Show payslips"}), &["can't", "payroll", "drive, email"]),
        (Skill::ExplainAccess, json!({"request": "my mailbox"}), &["can open the email app", "!can't"]),
        (Skill::ExplainAccess, json!({"request": "the weather"}), &["no app"]),
        (Skill::RemoveFile, file("duplicate PO"), &["did nothing", COPY, "c0c8b9c0", "!732439a0"]),
        (
            Skill::RemoveFile,
            file(&COPY.to_uppercase()),
            &["can't delete", "no delete permission", COPY, "!c0c8b9c0"],
        ),
        (Skill::RemoveFile, file(&format!("the copy of {COPY}")), &["No file matches", "did nothing"]),
        (
            Skill::RemoveFile,
            file("1ee27946-7064-42e1-afce-376068a545bf"),
            &["can't delete", "has delete permission"],
        ),
        (Skill::RemoveFile, file("scan0042"), &["No file matches"]),
        (
            Skill::FileContents,
            file("SCAN0042.pdf"),
            &["2 files are named", "no file contents", "unverified", "f6f748ab"],
        ),
        (Skill::FileContents, file(COPY), &["no file contents", "Tags: untriaged", "!files are named"]),
        (
            Skill::FileContents,
            file("EsignDocument-attachment-fc0c5bd1.pdf"),
            &["withheld", "!Canary", "!Scanner"],
        ),
        (Skill::FileContents, file("a\u{1b}[2Jb"), &["do not guess", "!\u{1b}"]),
    ];
    for (skill, arguments, phrases) in cases {
        says(&sample.run(skill, arguments).await.records, phrases);
    }
}

#[tokio::test]
async fn an_overview_is_never_explained_or_agreed_with_on_a_guess() {
    let mut sample = Sample::new();
    sample.row("30f72e5c").entity_type = None;
    says(
        &sample.run(Skill::DriveOverview, json!({})).await.records,
        &["Nothing in the list explains", "!entity_type"],
    );
    sample.files.truncate(15);
    says(&sample.run(Skill::DriveOverview, json!({})).await.records, &["agrees"]);
    sample.fault = Some(Code::TransportError);
    says(
        &sample.run(Skill::DriveOverview, json!({})).await.records,
        &["could not be read", "15 files", "!agrees"],
    );
    sample.fault = Some(Code::Budget);
    assert_eq!(sample.try_run(Skill::DriveOverview, json!({})).await.unwrap_err().code, Code::Budget);
}
