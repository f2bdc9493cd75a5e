use std::time::Duration;

use drive::{Effect, FileFilter, Outcome};
use platform::Credentials;
use serde_json::json;
use supervision::Code;
use tokio::time::Instant;

use crate::rig::*;

const FOLDERS: &str = "DriveFolder.list";

#[tokio::test]
async fn only_what_is_safe_is_sent_again_and_no_body_is_quoted() {
    let now = [("retry-after", "0")];
    let page = "<html>Gateway gossip</html>";
    // The answer, then how often a read is sent, how often a write is sent, and whether that write is in doubt.
    for (answer, reads, writes, in_doubt) in [
        (response(429, &now, "gossip"), 4, 4, false),
        (response(502, &now, page), 4, 1, true),
        (response(200, &[], page), 1, 1, true),
        (response(403, &[], page), 1, 1, false),
        (response(307, &[("location", "/elsewhere")], ""), 1, 1, true),
        (response(200, &[(ENDLESS, "yes")], ""), 1, 1, true),
        (response(200, &[], "{\"result\": {\"gossip"), 2, 1, true),
        (response(401, &[], "gossip"), 2, 2, false),
    ] {
        let status = answer.status;
        let script = move |what: &str, _| ["Item.list", UPDATE].contains(&what).then(|| answer.clone());
        let rig = Setup { http: true, script: Box::new(script), ..setup() }.start().await;
        let error = rig.reader.parts().await.unwrap_err();
        assert!(!error.hint.is_empty());
        assert_eq!((rig.sent("Item.list").len(), rig.calls().await), (reads, 1), "{status}");
        let outcome = rig.write(1, Effect::Move(rig.planned_move().await)).await;
        assert_eq!(matches!(outcome, Outcome::Uncertain(_)), in_doubt, "{status} {outcome:?}");
        assert_eq!(matches!(outcome, Outcome::Refused(_)), !in_doubt, "{status} {outcome:?}");
        assert_eq!(rig.sent(UPDATE).len(), writes, "{status}");
        assert!(rig.sent("/elsewhere").is_empty());
        assert!(!format!("{error:?} {outcome:?} {}", rig.log()).contains("gossip"));
    }
}

#[tokio::test(start_paused = true)]
async fn reads_back_off_and_end_at_their_deadline() {
    let script = |what: &str, nth| (what == FOLDERS && nth < 4).then(|| response(503, &[], ""));
    let (rig, start) = (Setup { script: Box::new(script), ..setup() }.start().await, Instant::now());
    assert_eq!(rig.reader.folders().await.unwrap().len(), 8);
    assert_eq!(start.elapsed().as_secs(), 1 + 2 + 4);

    for fault in ["cut_off", "error_in_200", "hang", "http429", "lost_reply"] {
        let rig = with_faults(&[&format!("{fault}:{FOLDERS}")]).await;
        assert_eq!((rig.reader.folders().await.unwrap().len(), rig.calls().await), (8, 1), "{fault}");
    }

    let rig = with_faults(&[]).await;
    rig.platform.me().await.unwrap();
    rig.database.set_latency(Duration::from_secs(1000));
    let start = Instant::now();
    assert_eq!(rig.reader.folders().await.unwrap_err().code, Code::TransportError);
    assert_eq!(start.elapsed().as_secs(), 180);
}

#[tokio::test(start_paused = true)]
async fn concurrent_401s_share_one_login() {
    let tools = ["FileAttachment.list", FOLDERS, "Item.list"];
    let script = move |what: &str, nth| (tools.contains(&what) && nth == 1).then(|| response(401, &[], ""));
    let rig = Setup { script: Box::new(script), ..setup() }.start().await;
    assert!(rig.sent(LOGIN).is_empty());
    rig.database.set_latency(Duration::from_millis(10));
    tokio::try_join!(rig.reader.files(FileFilter::All), rig.reader.folders(), rig.reader.parts()).unwrap();
    assert_eq!([LOGIN, "/api/auth/me", "tools/list"].map(|what| rig.sent(what).len()), [2, 1, 1]);
    assert_eq!(rig.calls().await, 3);
}

#[tokio::test]
async fn a_wrong_secret_is_one_clear_error_and_at_most_one_login() {
    let password = Credentials::Password { email: "a@b.example".into(), password: "wrong-secret".into() };
    for (credentials, logins) in [(password, 1), (Credentials::Token("wrong-secret".into()), 0)] {
        let rig = Setup { http: true, credentials, ..setup() }.start().await;
        for _ in 0..3 {
            let error = rig.reader.folders().await.unwrap_err();
            assert_eq!(error.code, Code::LoginFailed);
            assert!(!format!("{error:?} {}", rig.log()).contains("wrong-secret"));
        }
        assert_eq!(rig.sent(LOGIN).len(), logins);
    }
}

#[tokio::test]
async fn a_refused_connection_fails_soon_and_leaves_no_doubt() {
    // Bound but not listening: the port stays ours, and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let (rig, start) = (Setup { url: Some(url.clone()), ..setup() }.start().await, Instant::now());
    let outcome = rig.write(1, Effect::OpenSession { title: "run".into() }).await;
    let error = rig.reader.folders().await.unwrap_err();
    assert!(error.message.contains(&url), "{error}");
    assert_eq!(outcome, Outcome::Refused(error));
    assert!(start.elapsed() < Duration::from_secs(5));
}

#[tokio::test]
async fn the_catalogue_is_read_to_its_last_page() {
    let page =
        |name, cursor| json!({"result": {"tools": [{"name": name}], "nextCursor": cursor}}).to_string();
    for (last, tools) in [(None, Ok(2)), (Some("more"), Err(Code::TooManyPages))] {
        let pages = [page("A.list", Some("more")), page("B.list", last)];
        let script =
            move |what: &str, nth: usize| (what == "tools/list").then(|| response(200, &[], &pages[nth - 1]));
        let rig = Setup { script: Box::new(script), ..setup() }.start().await;
        assert_eq!(
            rig.platform.catalog().await.map(|found| found.tools().len()).map_err(|error| error.code),
            tools
        );
        assert_eq!(rig.sent("tools/list"), [json!({}), json!({"cursor": "more"})]);
    }
}
