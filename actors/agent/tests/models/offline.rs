//! The scripted model and `--model-script`.

use agent::model::{Provider, Script, Turn};
use budget::{Caps, Cost};
use serde_json::json;
use supervision::{Code, Result};

use crate::{Rig, opening};

fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|row| row.split_once(" =>").unwrap())
}

fn phrasings() -> impl Iterator<Item = (&'static str, &'static str)> {
    rows(include_str!("phrasings.txt"))
}

async fn on_a_folder(rig: &Rig, question: &str) -> Turn {
    let mut conversation = opening(question);
    conversation.tools[0].name = "look_up".into();
    rig.model.turn(format!("folder {question}"), conversation.into()).await.unwrap()
}

fn would_file(turn: &Turn) -> bool {
    turn.calls.iter().any(|call| call.name == "triage_folder" && call.arguments["preview"] != true)
}

fn calls(turn: &Turn) -> String {
    let calls = turn.calls.iter().map(|call| {
        let mut arguments: Vec<_> = call.arguments.as_object().unwrap().iter().collect();
        arguments.sort_by_key(|(name, _)| *name);
        let values: Vec<_> = arguments
            .iter()
            .map(|(_, value)| value.as_str().map_or(value.to_string(), String::from))
            .collect();
        format!("{}({})", call.name, values.join("|"))
    });
    calls.collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn each_phrasing_gives_its_calls() {
    let (rig, mut wrong) = (Rig::new(Provider::Scripted).await, Vec::new());
    for (question, expected) in phrasings() {
        let turn = rig.turn(question, &[]).await.unwrap();
        assert_eq!(turn.calls.is_empty(), !turn.text.is_empty(), "{question}");
        if calls(&turn) != expected.trim() {
            wrong.push(format!("{question} => {}", calls(&turn)));
        }
    }
    for (question, expected) in rows(include_str!("on-a-folder.txt")) {
        let made = calls(&on_a_folder(&rig, question).await);
        wrong.extend((made != expected.trim()).then(|| format!("{question} => {made}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn the_last_turn_names_what_was_passed_over() {
    let rig = Rig::new(Provider::Scripted).await;
    for (question, said) in [
        (
            "Tidy incoming and email Bob the result",
            r#"This is only the plan, because I am not sure of "and email Bob"#,
        ),
        ("Find the drawing for A-1 and order me a pizza", r#"I did not act on "order me a pizza"."#),
        ("Find A-1, but don't list the files", r#"I did not act on "don't list the files"."#),
        ("Find A-1 and tidy Scans except a.pdf", "This is only the plan, because"),
        ("Hi! Incoming is a mess, tidy it. Thanks.", ""),
        ("Find the drawing for A-1, and tidy the incoming folder.", ""),
    ] {
        let first = rig.turn(question, &[]).await.unwrap();
        let last = rig.turn(question, &[&first]).await.unwrap().text;
        assert!(last.starts_with(said) && last.is_empty() == said.is_empty(), "{question}: {last}");
    }
}

#[tokio::test]
async fn no_jumble_of_words_files_after_an_order_not_to() {
    let (rig, mut random) = (Rig::new(Provider::Scripted).await, fastrand::Rng::with_seed(5));
    let odd = ["é", "“", "'", "(", "—", "rev", "réé", "\n", ","];
    let words: Vec<_> = phrasings().flat_map(|(question, _)| question.split(' ')).chain(odd).collect();
    for _ in 0..1000 {
        let jumble: Vec<_> = (0..random.usize(1..12)).map(|_| words[random.usize(..words.len())]).collect();
        let question = format!("Do not move anything. {}", jumble.join(" "));
        assert!(!would_file(&on_a_folder(&rig, &question).await), "{question}");
    }
}

/// Where the added words can pass for the end of a name, the skill finds no such file or folder. tests/cli/words.rs
/// holds that.
#[tokio::test]
async fn no_order_writes_with_a_clause_that_is_not_understood() {
    let (rig, mut random) = (Rig::new(Provider::Scripted).await, fastrand::Rng::with_seed(16));
    let mut orders = Vec::new();
    for (question, _) in phrasings() {
        orders.extend(would_file(&on_a_folder(&rig, question).await).then_some(question));
    }
    let known = Vec::from_iter(phrasings().flat_map(|(question, _)| question.split(' ')));
    let unknown =
        ["tomorrow", "Bob", "wait", "if", "später", "5pm", "maybe", "\"not\"", "🙅", "(later)", "1st"];
    let joints = [", ", ". ", "; ", " and then I ", " but ", "\n", "! ", "? "];
    assert!(orders.len() > 30);
    for _ in 0..3000 {
        let mut clause = Vec::from_iter((0..random.usize(..4)).map(|_| *random.choice(&known).unwrap()));
        clause.insert(random.usize(..=clause.len()), random.choice(unknown).unwrap());
        let (order, joint) = (random.choice(&orders).unwrap(), random.choice(joints).unwrap());
        let mut parts = [order.to_string(), clause.join(" ")];
        parts.rotate_left(usize::from(random.u8(..4) == 0 && !joint.starts_with(' ')));
        let question = parts.join(joint);
        let turn = on_a_folder(&rig, &question).await;
        let is_in_a_name = |word: &&str| calls(&turn).contains(word.trim_matches('"'));
        assert!(
            !would_file(&turn) || clause.iter().filter(|word| unknown.contains(word)).any(is_in_a_name),
            "{question}"
        );
    }
}

#[tokio::test]
async fn the_scripted_model_is_free_ends_in_silence_and_obeys_the_turn_cap() {
    let rig = Rig::with(Provider::Scripted, Caps { turns: 3, ..Caps::default() }, &[]).await;
    let first = rig.turn("Find the drawing for A-1, and tidy Scans", &[]).await.unwrap();
    assert_eq!(first.calls[0].arguments, json!({"part_code": "A-1"}));
    assert_eq!(first.calls[1].arguments, json!({"folder_name": "Scans"}));
    let last = rig.turn("Find the drawing for A-1, and tidy Scans", &[&first]).await.unwrap();
    assert_eq!((last.text.as_str(), last.calls.len()), ("", 0));
    assert!(rig.turn(&"tidy. ".repeat(400), &[]).await.unwrap().text.contains("2000 characters"));
    assert_eq!(rig.turn("tidy", &[]).await.unwrap_err().code, Code::MaxTurns);
    assert_eq!(rig.budget.spent().await, Ok(Cost { turns: 3, ..Cost::default() }));
}

fn script(source: &str) -> Result<Provider> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    Script::load(file.path()).map(Provider::Script)
}

#[tokio::test]
async fn a_script_plays_in_order_then_runs_out_or_repeats() {
    let source = r#"[{"text": "Hm.", "tool_calls": [{"name": "a", "arguments": {"k": "v"}}, {"name": "b"}]},
        {"type": "tool", "tool_name": "c", "arguments": {"k": "w"}}, {"type": "final", "content": "Done."}]"#;
    let rig = Rig::new(script(source).unwrap()).await;
    let first = rig.turn("q", &[]).await.unwrap();
    let second = rig.turn("q", &[&first]).await.unwrap();
    let third = rig.turn("q", &[&first, &second]).await.unwrap();
    assert_eq!([calls(&first), calls(&second), third.text.clone()], ["a(v) b()", "c(w)", "Done."]);
    let error = rig.turn("q", &[&first, &second, &third]).await.unwrap_err();
    assert_eq!(
        (error.code, error.message.as_str()),
        (Code::ModelError, "The model script ran out after 3 turns.")
    );

    let rig = Rig::new(script(r#"[{"tool_name": "a", "repeat": true}]"#).unwrap()).await;
    let first = rig.turn("q", &[]).await.unwrap();
    let again = rig.turn("q", &[&first]).await.unwrap();
    assert_eq!(calls(&again), "a()");
    assert_ne!(first.calls[0].id, again.calls[0].id);
}

#[test]
fn a_bad_script_names_its_turn_or_line() {
    for (source, named) in [
        ("[\n{\"text\": }]", "line 2"),
        ("{}", "line 1"),
        ("[]", "no turns"),
        (r#"[{"text": "a"}, {"txt": "b"}]"#, "turn 2: unknown field `txt`"),
        (r#"[{"text": "a", "repeat": true}, {"text": "b"}]"#, "turn 1: only the last"),
        (r#"[{"type": "tool"}]"#, "turn 1: a `tool` turn needs"),
        (r#"[{"tool_calls": [{}]}]"#, "turn 1: missing field `name`"),
        ("[{}]", "turn 1: it has neither"),
        (&" ".repeat(2 << 20), "limit of 1024 KiB"),
    ] {
        let error = script(source).unwrap_err();
        assert!(error.code == Code::BadConfig && error.message.contains(named), "{error:?}");
    }
}
