//! Whether the map as a whole holds, and the stamps that say at which commit each feature last did.

use crate::bench::Bench;
use crate::error::{Exit, Result};
use crate::feature::{self, Feature, Verification};
use crate::item::{self, Suite};
use crate::lock;
use crate::repo::{Repo, Snapshot};

/// Every file below these must be covered by a feature.
const SOURCE: [&str; 2] = ["src", "actors"];

pub fn report(problems: &[String]) -> Exit {
    for problem in problems {
        println!("MAP: {problem}");
    }
    println!("{}", if problems.is_empty() { "It holds." } else { "It does not hold." });
    if problems.is_empty() { Exit::Holds } else { Exit::Fails }
}

pub fn problems(repo: &Repo, bench: &Bench<'_>) -> Result<Vec<String>> {
    let (features, now) = (feature::load(repo)?, repo.snapshot()?);
    let files = repo.ask_git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut problems = lock::problems(repo)?;
    for feature in &features {
        problems.extend(
            metadata(feature, &files).into_iter().map(|flaw| format!("METADATA {}: {flaw}", feature.name)),
        );
        problems.extend(committed(repo, feature)?.into_iter().chain(uncommitted(feature, &now)));
    }
    let source = files.iter().filter(|file| SOURCE.iter().any(|folder| feature::holds(folder, file)));
    let uncovered = source.filter(|file| !features.iter().any(|feature| feature.covers(file)));
    problems.extend(uncovered.map(|file| format!("UNCOVERED {file}: add it to a feature's `covers`.")));

    let mut suites: Vec<_> = features.iter().map(Feature::suite).collect();
    suites.push(Suite::load(repo, item::ORACLE)?);
    problems.extend(bench.run(&suites)?);
    Ok(problems)
}

fn metadata(feature: &Feature, files: &[String]) -> Vec<String> {
    let status = feature.verification_status;
    let flaws = [
        (status == Verification::Unverified, "it is unverified. Run `cargo verify stamp`."),
        (
            status == Verification::Failed && feature.known_findings.is_empty(),
            "`failed` needs `known_findings`.",
        ),
        (
            feature.last_verified_at.parse::<jiff::civil::Date>().is_err(),
            "`last_verified_at` must be a date.",
        ),
        (feature.covers.is_empty(), "`covers` must name something."),
    ];
    let gone = feature.covers.iter().filter(|path| !files.iter().any(|file| feature::holds(path, file)));
    let gone = gone.map(|path| format!("it covers {path}, where there is no file. Correct `covers`."));
    flaws.into_iter().filter(|(found, _)| *found).map(|(_, flaw)| flaw.into()).chain(gone).collect()
}

fn committed(repo: &Repo, feature: &Feature) -> Result<Option<String>> {
    let cause = match repo.touched_since(&feature.source_commit)? {
        None => Some(format!("{:?} is not a commit in this history", feature.source_commit)),
        Some(files) => files
            .iter()
            .find(|file| feature.covers(file))
            .map(|file| format!("a later commit changed {file}")),
    };
    Ok(cause.map(|cause| {
        format!("STALE {0}: {cause}. Check its prose, then run `cargo verify stamp {0}`.", feature.name)
    }))
}

fn uncommitted(feature: &Feature, now: &Snapshot) -> Option<String> {
    let file = now.changed.keys().find(|file| feature.covers(file))?;
    Some(format!("STALE {}: {file} has uncommitted changes. Commit them first.", feature.name))
}

/// A stamp names the commit that was driven, so a feature with uncommitted source gets none.
pub fn stamp(repo: &Repo, names: &[String]) -> Result<Exit> {
    let (features, mut problems) = (feature::named(repo, names)?, lock::problems(repo)?);
    if !problems.is_empty() {
        return Ok(report(&problems));
    }
    let (now, bench) = (repo.snapshot()?, Bench::new(repo)?);
    for feature in features {
        let found = match uncommitted(&feature, &now) {
            Some(problem) => vec![problem],
            None => bench.run(&[feature.suite()])?,
        };
        if found.is_empty() {
            feature.stamp(repo, &now.head)?;
            println!("Stamped {}.", feature.path());
        }
        problems.extend(found);
    }
    Ok(report(&problems))
}
