//! `harness routes`: does the model pick the right skill first? It is asked on the fake, for one turn.

use std::path::Path;

use agent::Run;
use events::{Event, Said};
use office::settings::{Job, Settings};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skills::Skill;
use supervision::{Code, Error, Result};
use terminal::{Exit, output};

use super::{stage, task};
use crate::App;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Routes {
    route: Vec<Route>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Route {
    question: String,
    expected_skill: String,
    #[serde(skip_deserializing)]
    got: Option<String>,
    #[serde(skip_deserializing)]
    ok: bool,
}

fn load(dir: Option<&Path>) -> Result<Vec<Route>> {
    let source = task::sources(dir)?.into_iter().find(|source| source.name == task::ROUTES_FILE);
    let source = source.ok_or_else(|| {
        let message = format!("The task folder has no {}.", task::ROUTES_FILE);
        Error::new(Code::BadConfig, message, "Add one, or drop --tasks to use the built-in routes.")
    })?;
    let Routes { route: routes } = source.parse()?;
    for Route { question, expected_skill, .. } in &routes {
        if question.trim().is_empty() {
            return Err(source.error("a question is blank"));
        }
        expected_skill
            .parse::<Skill>()
            .map_err(|_| source.error(&format!("`{expected_skill}` is not a skill")))?;
    }
    if routes.is_empty() { Err(source.error("it holds no route")) } else { Ok(routes) }
}

async fn first_call(settings: &Settings, question: &str) -> Result<Option<String>> {
    let job = Job { command: "routes", question: Some(question.into()), ..Job::default() };
    let (mut config, store) = (settings.run_config(job)?, stage::passing_store());
    (config.store, config.caps.turns) = (store.clone(), 1);
    let report = Run::start(config).await?.ask(settings.provider()?).await;
    let lines = trace::verify(&store, &report.trace, None).map(|log| log.events).unwrap_or_default();
    let turn = lines.iter().find_map(|line| match Event::read(line) {
        Event::ModelTurn(turn) => Some(turn),
        _ => None,
    });
    let Some(turn) = turn else {
        return report.error.map_or(Ok(None), Err);
    };
    Ok(turn.content.into_iter().find_map(|said| match said {
        Said::ToolUse { name, .. } => Some(name),
        Said::Text { .. } => None,
    }))
}

pub(crate) async fn run(app: &App<'_>, dir: Option<&Path>) -> Result<Exit> {
    let mut routes = load(dir)?;
    let settings = stage::settings_for(app.settings, app.settings.options.business.as_deref())?;
    for route in &mut routes {
        route.got = first_call(&settings, &route.question).await?;
        route.ok = route.got.as_ref() == Some(&route.expected_skill);
    }
    let (right, total) = (routes.iter().filter(|route| route.ok).count(), routes.len());
    app.out.show(&json!({"ok": right == total, "passed": right, "total": total, "routes": routes}), || {
        let rows = routes.iter().map(|route| {
            let (verdict, got) =
                (if route.ok { "OK" } else { "WRONG" }, route.got.as_deref().unwrap_or("no tool"));
            [verdict, &route.expected_skill, got, &route.question].map(String::from)
        });
        format!(
            "{}\n{right} of {total} routes are right.",
            output::table(["", "Expected", "Got", "Question"], rows)
        )
    });
    Ok(Exit::done_if(right == total))
}
