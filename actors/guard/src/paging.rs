//! One page of a long answer, for a model or a client. A person at the command line gets it whole.
//!
//! Invariant: while the drive stays as it is, the pages that follow each other's `next_offset` hold every item once.
//! Held by `pages_hold_every_file_step_hit_and_character_once`.

use std::collections::{HashMap, HashSet};

use drive::record::page::Page;
use drive::record::report::ListedFile;
use drive::{Fact, Record, Status};
use serde::Serialize;
use serde_json::{Value, json};
use skills::Paging;

use crate::{Caller, Done};

/// In bytes of JSON: the items of a client's page. A model's results are cut later, as its user sees them whole.
const CLIENT_PAGE: usize = 56_000;

/// Cuts the answer down to the page that is wanted.
pub(crate) fn turn_to(done: &mut Done, (wanted, things): (Paging, &str), caller: &Caller) {
    let room = match caller {
        Caller::Person => return,
        Caller::Model => usize::MAX,
        Caller::Client(_) => CLIENT_PAGE,
    };
    let page_of = |sizes: &mut dyn ExactSizeIterator<Item = usize>| {
        let (total, mut used) = (sizes.len(), 0_usize);
        let fits = |size: &usize| {
            used = used.saturating_add(*size);
            used <= room
        };
        let most = sizes.skip(wanted.offset.unwrap_or(0)).take_while(fits).count().max(1);
        wanted.of(things, total, most, most)
    };
    let page = match done.records.first_mut().map(|head| &mut head.fact) {
        Some(Fact::List(list)) => {
            let page = page_of(&mut list.files.iter().map(size_listed));
            if !page.is_all() {
                list.files = list.files.drain(page.range()).collect();
                let folders: HashSet<_> = list.files.iter().map(|file| &file.folder).collect();
                list.counts.by_folder.retain(|folder, _| folders.contains(folder));
                done.result.insert("by_folder".into(), json!(list.counts.by_folder));
            }
            page
        }
        Some(_) => {
            let items = items(&done.records[1..]);
            let page = page_of(&mut items.iter().map(size));
            if page.is_all() { page } else { keep(done, page) }
        }
        None => return,
    };
    note(done, page);
}

/// Tells a model or a client which page it has.
pub(crate) fn note(done: &mut Done, page: Page) {
    done.result.insert("page".into(), json!(Page { whole: None, ..page.clone() }));
    if let Some(next) = page.next_offset {
        let note = format!("This is one page. For more, call again with offset {next}.");
        done.result.insert("summarised".into(), json!({"note": note, "full_lengths": {}}));
    }
    if let Some(skill) = done.records.first().map(|head| head.skill.clone()).filter(|_| !page.is_all()) {
        done.records.push(Record::new(skill, Status::Info, Fact::Page(page)));
    }
}

/// Printing each of a long listing's files would cost more than listing them.
fn size_listed(file: &ListedFile) -> usize {
    r#"{"id":"","filename":"","folder":"","state":null},"#.len()
        + file.id.as_str().len()
        + file.filename.len()
        + file.folder.len()
}

fn size(item: &impl Serialize) -> usize {
    serde_json::to_vec(item).map_or(0, |json| json.len())
}

/// The records about each file or part, in the order of their first.
fn items(records: &[Record]) -> Vec<Vec<&Record>> {
    let (mut items, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for record in records {
        let place =
            record.target_id.as_ref().map_or(items.len(), |id| *places.entry(id).or_insert(items.len()));
        match items.get_mut(place) {
            Some(item) => item.push(record),
            None => items.push(vec![record]),
        }
    }
    items
}

/// Leaves the heading and the page's items.
fn keep(done: &mut Done, page: Page) -> Page {
    let whole = answer::render(&done.records).0.pop().map(|section| section.verdict);
    let (head, rest) = done.records.split_at(1);
    let kept = Vec::from_iter(head.iter().chain(items(rest).drain(page.range()).flatten()).cloned());
    let ids: HashSet<_> = kept.iter().filter_map(|record| record.target_id.as_deref()).collect();
    if let Some(Value::Array(files)) = done.result.get_mut("files") {
        files.retain(|file| file["id"].as_str().is_some_and(|id| ids.contains(id)));
    }
    done.records = kept.into();
    Page { whole, ..page }
}
