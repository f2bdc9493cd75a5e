//! What has been moved, and what waits for a person.

use drive::Fact;
use drive::record::report::{Activity, OpenQuestion, Questions};
use drive::text::{count, label};

use crate::layout::{Section, Tone};
use crate::{Job, Suggestion, each, row};

pub(crate) fn moves(Activity { moves, since }: &Activity, job: Job) -> Section {
    let since = since.as_ref().map(|day| format!(" since {day}")).unwrap_or_default();
    let verdict = match moves {
        0 => format!("I have moved no file on this drive{since}."),
        moves => format!("I have made {} on this drive{since}.", count(*moves, "move")),
    };
    let rows = each!(job, Fact::PastMove(it) => it).map(|(_, moved)| crate::document::move_row(moved));
    Section::new(verdict).group("Newest first", Tone::Neutral, rows)
}

pub(crate) fn questions(Questions { open }: &Questions, job: Job) -> Section {
    if *open == 0 {
        return Section::new("No question is open. Questions are asked when Incoming is filed.");
    }
    let rows =
        each!(job, Fact::OpenQuestion(it) => it).map(|(file, OpenQuestion { reason, guesses, .. })| {
            let guess = guesses.first().map(|folder| format!("perhaps for {}", label(folder)));
            row(file, guess.unwrap_or_default()).under(reason.clone())
        });
    let mut section = Section::new(format!("{} open.", count(*open, "question")));
    section.suggestions.push(Suggestion::AnswerQuestions);
    section.group("Waiting for a person", Tone::Ask, rows)
}
