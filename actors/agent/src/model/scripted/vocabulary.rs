//! The words that the scripted model knows, in lower case and without apostrophes.

/// Politeness and run-up before the word that says what to do.
pub const LEAD: &str = "please pls kindly hi hey hello ok okay so now then also just only first next finally and but \
    can could would will you u i id we wed want need like love to lets let us go ahead help me mind its time \
    instead afterwards quickly";
/// Politeness after it.
pub const TAIL: &str = "and please pls thanks thank thx cheers you for me us now today again too as well first asap if can \
    could would will a bit up out away right";
pub const JOIN: &str = "and & then but plus also";
pub const ARTICLE: &str = "the a an my our this that";

pub const TIDY: &str = "tidy tidying tidy-up triage clean cleaning cleanup clean-up sort sorting organise organize \
    organising organizing process declutter";
pub const TIDIED: &str = "tidied triaged cleaned sorted organised organized processed filed";
/// Verbs that file one document, or all of them.
pub const PLACE: &str = "file refile move put";
pub const DELETE: &str = "delete deleting remove removing trash erase rid discard purge";
pub const READ: &str = "read quote open summarise summarize";
/// Verbs that follow the file they ask about.
pub const SAYS: &str = "say says contain contains";
pub const GOES: &str = "go goes belong belongs";
/// Other words that can open a job.
pub const ASK: &str = "find show list count give get tell check look search fetch what whats which where wheres how is \
    are any does do did who why whether drawing drawings duplicates overview latest current it its i im thanks \
    email send print rename copy undo";

pub const NEGATION: &str = "not dont never no nothing unless skip leave stop avoid \
    cant cannot wont shouldnt mustnt neither nor cancel";
pub const EXCEPT: &str = "except excluding without apart";
/// A negation beside one of these is about filing.
pub const CHANGE: &str =
    "move moving moved touch touching change changing changes write apply filing refile put";
pub const PRONOUN: &str = "it them this that these those there";
pub const INCOMING: &str = "incoming inbox in-box intray in-tray";
pub const FOLDER: &str = "folder folders directory dir";
pub const FILES: &str = "files documents docs uploads everything stuff things";
pub const DRIVE: &str = "drive share here anywhere there total system";
pub const DUPLICATE: &str =
    "duplicate duplicates duplicated dupe dupes dups copies identical twice dedupe deduplicate";

pub const DRAWING: &str = "drawing drawings dwg print prints blueprint rev revs revision revisions";
pub const ABOUT_A_PART: &str =
    "part parts current latest newest valid superseded obsolete released up-to-date version";

/// What belongs to another app: single words, then pairs.
pub const OTHER_APP: &str = "payslip payslips pay-slip pay-slips salary salaries payroll contract contracts clause \
    clauses esign e-sign esignature e-signature esignatures e-signatures signing invoice invoices bill bills ledger \
    bom routing warehouse cad mailbox helpdesk apps access";
pub const OTHER_APP_PAIRS: [(&str, &str); 11] = [
    ("pay", "slip slips run runs"),
    ("net", "pay"),
    ("signature", "request requests"),
    ("journal", "entry entries"),
    ("tax", "liability"),
    ("work", "order orders"),
    ("job", "card cards"),
    ("stock", "level levels entry entries"),
    ("design", "file files review reviews"),
    ("email", "campaign campaigns inbox"),
    ("support", "ticket tickets"),
];
