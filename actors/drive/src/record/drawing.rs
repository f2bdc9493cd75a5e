//! What `find` and the register say. The first record of a `find` is its verdict.

use serde::{Deserialize, Serialize};

use crate::{Gap, PartId};

/// What every verdict on a part carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inquiry {
    pub part: String,
    pub part_name: Option<String>,
    #[serde(flatten)]
    pub asked: Option<AskedRevision>,
    /// Absent where the drive itself links files to parts.
    #[serde(flatten)]
    pub grounds: Option<Box<Grounds>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskedRevision {
    pub asked_revision: String,
    pub verdict: Standing,
}

/// What a revision that was asked about turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Current,
    Superseded,
    Waiting,
    Draft,
    SomeSheets,
    Unconfirmed,
    NotFound,
}

/// What a verdict rests on, and what somebody who acts on it must know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grounds {
    pub basis: Basis,
    /// Who says that the current drawing is this part at this revision.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witnesses: Vec<Witness>,
    /// How many of the part's files showed a title block.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub title_blocks: usize,
    /// Present if the question was not the part's code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_as: Option<ReadAs>,
    pub warnings: Vec<String>,
    pub preliminary: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// What was there and was not read, in sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
}

/// The drive keeps no release status, so its files' names lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    Names,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Witness {
    Name,
    Folder,
    TitleBlock,
    PartsList,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadAs {
    pub question: String,
    pub by: Match,
}

/// How a question came to mean a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Code,
    /// The whole name of one of its files, or the number in a title block.
    File,
    /// The number in a longer code.
    Number,
    /// The name of the folder that holds only its drawings.
    Folder,
    Description,
    Spelling,
    /// The name of a product, whose latest version was taken.
    Product,
    /// The name of a product, with a version that is not its latest.
    EarlierVersion,
}

/// A title block that says something else than its file's name or folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Differs {
    pub field: Field,
    pub name_says: String,
    pub block_says: String,
    pub by_ocr: bool,
    /// If not, it is only a warning: the two use different schemes, or the block was read by OCR.
    pub decisive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Revision,
    Part,
}

/// One file of a part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub revision: Option<String>,
    pub folder: String,
    /// Where its name was read as a drawing's.
    #[serde(flatten)]
    pub form: Option<Form>,
    /// Where the drive keeps a status: each sign that it is out of use. Each completes "It is …".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_use: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub format: String,
    pub sheet: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Current {
    #[serde(flatten)]
    pub drawing: Drawing,
    #[serde(flatten)]
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Role {
    /// Another sheet or format, after the verdict. `further` is always true.
    Further { part: String, further: bool },
    Verdict {
        #[serde(flatten)]
        inquiry: Inquiry,
        #[serde(skip_serializing_if = "Option::is_none")]
        why: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoCurrent {
    #[serde(flatten)]
    pub inquiry: Inquiry,
    /// Completes "No current drawing can be named: …".
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum NotFound {
    /// Among the drive's own parts, so with no candidates.
    InList(Namesakes),
    InNames {
        #[serde(flatten)]
        inquiry: Inquiry,
        remedy: Option<String>,
    },
}

/// The parts that have a code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Namesakes {
    pub part: String,
    pub candidates: Vec<ListedPart>,
    /// Where the question is no code that they share: how many parts it fits. The first of them are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitting: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// What was not read, and might have shown a further part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedPart {
    pub id: PartId,
    pub code: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookalike {
    pub part_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub why: String,
    /// What would settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

/// Opens the register.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    /// The parts with a current drawing and no problem, where only the others were asked for.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub sound_left_out: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// How many of its files showed a title block.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub title_blocks: usize,
    /// How many PDFs and scans showed no sign of being drawings.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub other_documents: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegisterEntry {
    pub part: String,
    pub name: Option<String>,
    /// `None` if no drawing is current, or the current one has no revision.
    pub revision: Option<String>,
    /// The current ones.
    pub files: Vec<String>,
    pub problems: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub witnesses: Vec<Witness>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_files: Vec<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
