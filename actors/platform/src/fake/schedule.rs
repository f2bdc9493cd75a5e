//! When faults fire. A fault that could never fire is refused, since its test would pass without testing.

use drive::text;
use supervision::{Code, Error, Result};

use super::table::{FILES, FOLDERS};
use super::{Fault, Fixture, Mishap, catalogue};

/// The one-shot faults that have yet to fire, each with the number of its occasions so far.
pub struct Schedule {
    pub armed: bool,
    waiting: Vec<(Fault, u32)>,
}

impl Schedule {
    pub fn new(faults: Vec<Fault>) -> Self {
        Self { armed: true, waiting: faults.into_iter().map(|fault| (fault, 0)).collect() }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Counts an occasion for the faults that it concerns, and takes the first that is due. Any other that
    /// is due stays so until the next occasion.
    pub fn fire(&mut self, concerns: impl Fn(&Fault) -> bool) -> Option<Fault> {
        if !self.armed {
            return None;
        }
        let mut due = None;
        for (at, (fault, seen)) in
            self.waiting.iter_mut().enumerate().filter(|(_, (fault, _))| concerns(fault))
        {
            *seen = seen.saturating_add(1);
            let nth = match fault {
                Fault::Call(target, _) => target.nth,
                Fault::TokenExpiry(nth) => *nth,
                _ => 1,
            };
            due = due.or((*seen >= nth).then_some(at));
        }
        due.map(|at| self.waiting.remove(at).0)
    }

    pub fn mishap(&mut self, tool: &str) -> Option<Mishap> {
        let concerns = |fault: &Fault| {
            matches!(fault, Fault::Call(target, mishap)
                if target.tool.as_ref().is_none_or(|name| name == tool) && can_befall(*mishap, tool))
        };
        match self.fire(concerns)? {
            Fault::Call(_, mishap) => Some(mishap),
            _ => None,
        }
    }
}

fn can_befall(mishap: Mishap, tool: &str) -> bool {
    match mishap {
        Mishap::LateWrite(_) => catalogue::writes(tool),
        Mishap::RowBetweenPages => tool.ends_with(".list"),
        _ => true,
    }
}

pub fn check(fault: &Fault, fixture: &Fixture) -> Result<()> {
    let lacks = |kind, name: &str| format!("the fixture has no {kind} `{name}`");
    let row = |table, kind, id: &str| fixture.tables.get(table, id).is_none().then(|| lacks(kind, id));
    let file = |id: &drive::FileId| row(FILES, "file", id.as_str());
    let tool = |name: &str| fixture.tools.get(name).is_none().then(|| lacks("tool", name));
    let problem = match fault {
        Fault::Http401Once | Fault::TokenExpiry(_) | Fault::RaiseOnly(_) => None,
        Fault::Call(target, mishap) => target.tool.as_deref().and_then(|name| {
            tool(name)
                .or_else(|| (!can_befall(*mishap, name)).then(|| format!("it does not apply to {name}")))
        }),
        Fault::MissingTool(name) => tool(name),
        Fault::MovedRow(id, folder) | Fault::ClobberAfterWrite(id, folder) => {
            file(id).or_else(|| row(FOLDERS, "folder", folder.as_str()))
        }
        Fault::SwapArchived(one, other) => file(one).or_else(|| file(other)),
        Fault::ForeignChange(id) | Fault::DriftUpdatedAt(id) | Fault::PlantedDescription(id, _) => file(id),
    };
    problem.map_or(Ok(()), |problem| {
        Err(Error::new(
            Code::BadConfig,
            format!("The fault `{}` cannot fire: {}.", text::name(&fault.to_string()), text::error(&problem)),
            "Name files and folders by id, and tools as `files-agent tools` lists them.",
        ))
    })
}
