use std::collections::HashSet;

use drive::{FileFilter, FileId};
use serde_json::{Value, json};
use supervision::Code;

use crate::rig::*;

const FILES: &str = "FileAttachment.list";

#[tokio::test]
async fn listings_are_shared_until_a_refresh() {
    let rig = Setup { calls: Some(3), ..setup() }.start().await;
    let (listing, _) =
        tokio::try_join!(rig.reader.files(FileFilter::All), rig.reader.files(FileFilter::All)).unwrap();
    assert_eq!(listing.files.iter().filter(|file| file.row.as_ref().unwrap().withheld).count(), 83);
    assert_eq!((listing.files.len(), rig.calls().await), (113, 1));
    assert_eq!(rig.reader.overview_total().await, Ok(15));
    assert!(rig.platform.catalog().await.unwrap().problems().is_empty());
    rig.reader.refresh().await.unwrap();
    assert_eq!(rig.reader.files(FileFilter::All).await, Ok(listing));
    assert_eq!(rig.reader.parts().await.unwrap_err().code, Code::Budget);
    assert_eq!((rig.sent(FILES).len(), rig.sent("Item.list").len()), (2, 0));
}

#[tokio::test]
async fn a_large_table_that_grows_while_it_is_read_comes_whole() {
    let fixture = edited(|fixture| {
        let rows = fixture["tables"]["FileAttachment"].as_array_mut().unwrap();
        rows.extend(
            (0..2500).map(|n| json!({"id": format!("f{n}"), "filename": "x.pdf", "folder_id": "a,b"})),
        );
    });
    let rig = Setup { fixture, faults: vec![format!("row_between_pages:{FILES}")], ..setup() }.start().await;
    let listing = rig.reader.files(FileFilter::All).await.unwrap();
    let ids: HashSet<_> = listing.files.iter().map(|file| &file.id).collect();
    assert_eq!((ids.len(), listing.files.len()), (2614, 2614));
    // The platform would read this folder's id as two.
    assert_eq!(rig.reader.files(FileFilter::In("a,b".into())).await.unwrap().files.len(), 2500);
}

#[tokio::test]
async fn few_or_many_files_name_the_same_uploaders() {
    let rig = with_faults(&[]).await;
    let all = rig.reader.files(FileFilter::All).await.unwrap();
    let ids: Vec<FileId> = all.files.iter().map(|file| file.id.clone()).collect();
    let many = rig.reader.uploaders(ids.into()).await.unwrap();
    assert_eq!((many.len(), rig.calls().await), (2, 2));
    assert_eq!(rig.reader.uploaders(many.keys().cloned().collect()).await, Ok(many));
    assert_eq!(rig.calls().await, 4);
}

#[tokio::test]
async fn withheld_rows_reach_no_caller_and_no_log() {
    let fixture = edited(|fixture| {
        let file = json!({"id": "w1", "entity_type": "Payslip", "filename": "HUSH", "_display": "HUSH", "new": "HUSH"});
        let entry = json!({"id": "l1", "file_id": "w1", "_display": "HUSH", "_file_id_display": "HUSH", "details": "HUSH"});
        let asked = json!({"id": "e1", "created_by": "another", "subject": "HUSH", "reason": "HUSH"});
        for (table, row) in [("FileAttachment", file), ("DriveAccessLog", entry), ("AgentEscalation", asked)]
        {
            fixture["tables"][table].as_array_mut().unwrap().push(row);
        }
    });
    let rig = Setup { fixture, ..setup() }.start().await;
    let page = json!({"limit": 1000});
    let file = rig.reader.direct("mcp__FileAttachment__get", json!({"id": "w1"})).await.unwrap();
    assert_eq!(file["filename"], "Payslip-attachment-w1.pdf");
    let mut shown = format!("{file} {:?}", rig.reader.files(FileFilter::All).await.unwrap());
    for entity in ["FileAttachment", "DriveAccessLog"] {
        shown += &Value::from(rig.platform.rows(entity).await.unwrap()).to_string();
        shown += &rig.platform.call(&format!("{entity}.list"), page.clone()).await.unwrap().to_string();
    }
    for entity in ["FileAttachment", "DriveAccessLog", "AgentEscalation"] {
        shown += &rig.reader.direct(&format!("mcp__{entity}__list"), page.clone()).await.unwrap().to_string();
    }
    assert!(shown.contains("\"l1\"") && shown.contains("\"e1\"") && shown.contains("office scanner"));
    assert!(!(shown + &rig.log()).contains("HUSH"));
    assert_eq!(rig.platform.get("/api/FileAttachment").await.unwrap_err().code, Code::BadArguments);
}

#[tokio::test]
async fn direct_reads_refuse_traps_hidden_fields_and_writes() {
    let rig = with_faults(&[]).await;
    let tools = rig.reader.direct_tools().await.unwrap();
    assert_eq!(tools.len(), 8);
    assert!(tools.iter().all(|tool| !tool.input_schema.to_string().contains("\"default\"")));
    let (files, refused) = ("mcp__FileAttachment__list", Some(Code::RefusedFilter));
    for (tool, arguments, expected) in [
        (files, json!({"entity_type": "Item", "folder_id": null, "sort_by": "created_at"}), None),
        (files, json!({"entity_type": "ne:Item"}), refused),
        (files, json!({"entity_type": "Item,Drive"}), refused),
        (files, json!({"search": "Offer"}), refused),
        (files, json!({"sort_by": "filename"}), refused),
        (files, json!({"limit": "5"}), Some(Code::BadArguments)),
        ("mcp__Item__list", json!({"code": "J-BRKT-04"}), None),
        ("mcp__Item__list", json!({"sort_order": 1}), refused),
        ("mcp__FileAttachment__get", json!({}), Some(Code::BadArguments)),
        ("mcp__FileAttachment__get", json!({"id": "none"}), Some(Code::NotFound)),
        ("mcp__tools__search", json!({"query": "files, folders"}), None),
        ("mcp__FileAttachment__update", json!({"id": TIMESHEET}), Some(Code::UnknownTool)),
    ] {
        let found = rig.reader.direct(tool, arguments.clone()).await;
        assert_eq!(found.err().map(|error| error.code), expected, "{tool} {arguments}");
    }
    assert_eq!((rig.events("refused_filter"), rig.sent(FILES).len()), (5, 1));
    assert_eq!(
        rig.platform.call(UPDATE, json!({"id": TIMESHEET})).await.unwrap_err().code,
        Code::WriteToolRefused
    );
    assert_eq!((rig.events("write_blocked"), rig.sent(UPDATE).len()), (1, 0));
}

#[tokio::test]
async fn the_sample_has_the_fingerprints_that_python_computes_for_it() {
    // The fake gives the raise tool a schema that the file does not hold.
    let rig = with_faults(&["missing_tool:endpoint.agent_governance.escalations.raise"]).await;
    let catalog = rig.platform.catalog().await.unwrap();
    assert_eq!([catalog.hash(), &catalog.text_hash()], ["e85e31840c4d090b", "65fbe0969c93996d"]);
}
