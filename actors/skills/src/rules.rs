//! The filing rules: document kinds, where each goes, and how much evidence a move needs.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use drive::Signal;
use regex::{RegexSet, RegexSetBuilder};
use serde::Deserialize;
use supervision::{Code, Error, Result};

/// The kind whose folder follows from the part code.
const DRAWING: &str = "drawing";

#[derive(Clone, Debug)]
pub struct Rules(Arc<Table>);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    incoming: Names,
    scoring: Scoring,
    doc_type: Vec<Kind>,
    drawing_prefix_folders: HashMap<String, String>,
    /// Compiled on first use, since most commands never classify a name.
    #[serde(skip)]
    patterns: OnceLock<Result<RegexSet>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Names {
    One(String),
    Many(Vec<String>),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scoring {
    threshold: u32,
    weights: HashMap<Signal, u32>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kind {
    pub name: String,
    patterns: Vec<String>,
    pub folder: Option<String>,
}

impl Kind {
    pub fn is_drawing(&self) -> bool {
        self.name == DRAWING
    }
}

/// Tells a name's kind in one pass over the name, however many patterns there are.
pub(crate) struct Kinds<'a> {
    patterns: &'a RegexSet,
    /// The kind of each pattern.
    owners: Vec<&'a Kind>,
}

impl<'a> Kinds<'a> {
    pub fn of(&self, name: &str) -> Option<&'a Kind> {
        self.patterns.matches(name).iter().next().and_then(|first| self.owners.get(first).copied())
    }
}

impl Rules {
    pub fn built_in() -> Result<Self> {
        toml::from_str(include_str!("../rules.toml")).map(|table| Self(Arc::new(table))).map_err(invalid)
    }

    /// The folders where new files land.
    pub fn incoming(&self) -> &[String] {
        match &self.0.incoming {
            Names::One(name) => std::slice::from_ref(name),
            Names::Many(names) => names,
        }
    }

    pub(crate) fn threshold(&self) -> u32 {
        self.0.scoring.threshold
    }

    pub(crate) fn weight(&self, signal: Signal) -> u32 {
        self.0.scoring.weights.get(&signal).copied().unwrap_or(0)
    }

    pub(crate) fn drawing_folder(&self, prefix: &str) -> Option<&str> {
        self.0.drawing_prefix_folders.get(prefix).map(String::as_str)
    }

    pub(crate) fn kinds(&self) -> Result<Kinds<'_>> {
        let kinds = &self.0.doc_type;
        let patterns = self.0.patterns.get_or_init(|| {
            let patterns = kinds.iter().flat_map(|kind| &kind.patterns);
            RegexSetBuilder::new(patterns).case_insensitive(true).build().map_err(invalid)
        });
        let owners = kinds.iter().flat_map(|kind| kind.patterns.iter().map(move |_| kind)).collect();
        Ok(Kinds { patterns: patterns.as_ref().map_err(Clone::clone)?, owners })
    }
}

fn invalid(cause: impl ToString) -> Error {
    let cause = drive::text::error(&cause.to_string());
    Error::new(Code::BadConfig, format!("The filing rules are not valid: {cause}"), "Correct that rule.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_first_kind_that_matches() {
        let rules = Rules::built_in().unwrap();
        assert_eq!(rules.incoming(), ["Incoming"]);
        let kinds = rules.kinds().unwrap();
        for (name, kind) in [
            ("Time Sheet 3.xlsx", Some("timesheet")),
            ("time__sheet.xlsx", None),
            ("PO_1 timesheet.pdf", Some("timesheet")),
            ("acme_W-9.pdf", Some("w9")),
            ("w90.pdf", None),
            ("new9.pdf", None),
            ("po4.pdf", Some("purchase_order")),
            ("old purchase-order.pdf", Some("purchase_order")),
            ("poster.pdf", None),
            ("Cert 7.pdf", Some("mill_certificate")),
            ("certain.pdf", None),
            ("A-1 Rev.10.dxf", Some("drawing")),
            ("A1_RevB.dxf", None),
            ("A-1_Reviewed.pdf", None),
        ] {
            assert_eq!(kinds.of(name).map(|kind| kind.name.as_str()), kind, "{name}");
        }
    }
}
