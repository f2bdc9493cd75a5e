//! One read-only agent for each feature. Its verdict is advice: it changes no stamp and overrules no item.

use rayon::prelude::*;

use crate::agent::{Agent, Reply};
use crate::bench::Bench;
use crate::error::{Exit, Result};
use crate::feature::{self, Feature};
use crate::repo::{self, Repo};

/// A pass, or one of the four failure classes.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
enum Verdict {
    Pass,
    ProductRegression,
    DocDrift,
    SpecOracleError,
    HarnessFailure,
}

pub fn run(repo: &Repo, names: &[String]) -> Result<Exit> {
    let (agent, features) = (Agent::from_env()?, feature::named(repo, names)?);
    let (bench, folder, before) = (Bench::new(repo)?, repo.scratch("_sweep")?, repo.snapshot()?);
    let ask = |feature: &Feature| agent.ask(repo, &bench, &task(feature), &folder.join(&feature.name));
    let replies: Vec<_> = features.par_iter().with_max_len(1).map(ask).collect::<Result<_>>()?;

    let (mut summary, mut exit) = (String::from("| Feature | Verdict |\n|---|---|\n"), Exit::Holds);
    for (feature, reply) in features.iter().zip(replies) {
        let (cell, own) = match verdict(reply) {
            Ok(Verdict::Pass) => (Verdict::Pass.to_string(), Exit::Holds),
            Ok(class) => (class.to_string(), Exit::Unsettled),
            Err(cause) => (format!("None: {cause}"), Exit::Stopped),
        };
        summary += &format!("| {} | {cell} |\n", feature.name);
        exit = exit.max(own);
    }
    if repo.snapshot()? != before {
        summary += "\nThe checkout changed during the sweep, so no verdict stands. See `git status`.\n";
        exit = Exit::Stopped;
    }
    repo::write(&folder.join("summary.md"), &summary)?;
    println!("{summary}\nThe agents' reports are in {}.", folder.display());
    Ok(exit)
}

fn task(feature: &Feature) -> String {
    format!(
        "Review one feature of files-agent. Change no file of this checkout, use no network and read no credentials.\n\
         Read VERIFY.md and {}. Run `cargo verify drive {}`, and compare the prose with what the product does.\n\
         Give your evidence. End with one line: `VERDICT: ` and one of {}.\n",
        feature.path(),
        feature.name,
        <Verdict as strum::VariantNames>::VARIANTS.join(", "),
    )
}

fn verdict(reply: Reply) -> std::result::Result<Verdict, String> {
    let reply = reply?;
    let word = reply.trim_end().lines().last().and_then(|line| line.strip_prefix("VERDICT:"));
    word.and_then(|word| word.trim().parse().ok()).ok_or("the last line is not a verdict".into())
}
