//! `evaluate`: how the filing would do on this drive's own documents. It moves nothing.

use guard::Call;
use skills::Request;
use supervision::Result;

use super::{App, Exit};
use crate::settings::Job;

pub async fn run(app: &App, without_names: bool) -> Result<Exit> {
    let call = Call::Skill(Request::Evaluate { without_names });
    Ok(app.conclude(&app.call(Job { command: "evaluate", ..Job::default() }, call).await?))
}
