//! What single words and file extensions mean in a drawing office.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words::is_year;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    /// The file is out of use.
    Retired,
    /// The file is not issued yet.
    Draft,
    /// The file is another kind of document.
    Kind,
    /// Somebody's working copy, or one that is neither plainly in use nor out of it.
    Markup,
    /// One of several views that together make a drawing.
    View,
    /// One of several ways to print or export a drawing.
    Rendering,
    Hand,
    /// Says nothing of which part it is, or whose.
    Filler,
    /// A stage or a department: a folder of this name owns no part numbers.
    Place,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Meaning {
    pub sense: Sense,
    /// The word also opens titles, as in Void Filler, Draft Tube and Inspection Cover.
    pub in_titles: bool,
}

const WORDS: &[(Sense, bool, &str)] = &[
    (
        Sense::Retired,
        false,
        "superseded superceded obsolete obsoleted obs withdrawn cancelled canceled voided replaced outdated \
         deprecated retired archived rejected scrapped donotuse superseeded supersede supercede superseed obsolet \
         inactive discontinued expired invalid unused deleted",
    ),
    (
        Sense::Retired,
        true,
        "old older void archive archives previous prev past historic historical history legacy backup backups bak trash",
    ),
    (
        Sense::Draft,
        false,
        "wip drafts unreleased unissued unapproved unchecked prelim preliminary proposed pending inwork ifr ifa",
    ),
    (Sense::Draft, true, "draft"),
    (
        Sense::Kind,
        false,
        "quotation quotations quote quotes rfq rfqs report reports bom boms partslist invoice invoices \
         certificate certificates cert certs datasheet datasheets checklist transmittal procedure instruction \
         instructions specification specifications ecn ecr  fai ncr ppap coc photos email memo  \
         minutes estimate calculation calculations traveller traveler templates routing costing pricing fmea pfmea \
         dfmea sop msds cutlist picklist isir fairs",
    ),
    (
        Sense::Kind,
        true,
        "inspection manual manuals spec specs order orders po eco list notes brief photo letter fair",
    ),
    (
        Sense::Markup,
        false,
        "edit edits edited markup markups redline redlines redlined comments conflicted \
         hold uncontrolled sketch wrong tbc",
    ),
    (Sense::View, false, "top bottom front back rear side section detail isometric exploded elevation"),
    (Sense::Rendering, false, "flat formed folded sch schematic brd color colour bw"),
    (Sense::Hand, false, "lh rh left right lhs rhs"),
    (
        Sense::Filler,
        false,
        "copy of for the and to by use this only not do scan scans scanned drawing drawings dwg dwgs drg print \
         prints part parts no final new newer latest current updated released release approved signed stamped \
         issued revision revisions rev revs version versions issues file files stuff hardware view views sheet \
         sheets pdf pdfs dxf dxfs step stp iges stl cad export exports model models 2d 3d review",
    ),
    (
        Sense::Place,
        false,
        "shared published live master masters controlled engineering design production manufacturing shop floor \
         workshop laser cnc machining fabrication quality purchasing sales documents docs native source sources \
         solidworks inventor autocad kicad eagle pcb gerber gerbers output outputs plots jobs projects customers \
         clients prototype prototypes waterjet plasma cutting patterns designs",
    ),
];

pub(super) fn meaning(word: &str) -> Option<Meaning> {
    static MEANINGS: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let entries = |&(sense, in_titles, words): &(Sense, bool, &'static str)| {
            words.split(' ').map(move |word| (word, Meaning { sense, in_titles }))
        };
        WORDS.iter().flat_map(entries).collect()
    });
    let status = |word: &str| {
        MEANINGS.get(word).filter(|meaning| matches!(meaning.sense, Sense::Retired | Sense::Draft))
    };
    // A status may be sorted last, counted, dated or run together: zzOld, draft2, OLD2023, OLDREVS.
    let disguised = || {
        let word = word.trim_start_matches(['z', 'x']);
        let bare = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let bare = Some(bare).filter(|bare| word.len() - bare.len() < 2 || is_year(&word[bare.len()..]))?;
        status(bare).or_else(|| {
            let (first, rest) = ["old", "obsolete", "superseded"]
                .into_iter()
                .find_map(|first| Some((first, bare.strip_prefix(first)?)))?;
            MEANINGS.get(rest).and(status(first))
        })
    };
    MEANINGS.get(word).or_else(disguised).copied()
}

/// Phrases that mean what one word does. Those that mean a title hide the sense of their words.
pub(super) const PHRASES: &[(&[&str], &str)] = &[
    (&["do", "not", "use"], "donotuse"),
    (&["not", "in", "use"], "donotuse"),
    (&["dont", "use"], "donotuse"),
    (&["don", "t", "use"], "donotuse"),
    (&["not", "used"], "donotuse"),
    (&["not", "current"], "donotuse"),
    (&["no", "longer"], "donotuse"),
    (&["out", "of", "date"], "donotuse"),
    (&["general", "notes"], "title"),
    (&["right", "angle"], "title"),
    (&["hold", "down"], "title"),
    (&["do", "not", "make"], "donotuse"),
    (&["do", "not", "manufacture"], "donotuse"),
    (&["reference", "only"], "uncontrolled"),
    (&["in", "review"], "unreleased"),
    (&["to", "check"], "unreleased"),
    (&["for", "checking"], "unreleased"),
    (&["check", "print"], "unreleased"),
    (&["change", "request"], "ecn"),
    (&["w", "i", "p"], "wip"),
    (&["in", "work"], "wip"),
    (&["not", "issued"], "unreleased"),
    (&["under", "review"], "unreleased"),
    (&["awaiting", "approval"], "unreleased"),
    (&["for", "comment"], "unreleased"),
    (&["process", "sheet"], "procedure"),
    (&["job", "card"], "procedure"),
    (&["work", "in", "progress"], "wip"),
    (&["in", "progress"], "wip"),
    (&["not", "released"], "unreleased"),
    (&["not", "approved"], "unreleased"),
    (&["not", "for"], "unreleased"),
    (&["for", "review"], "unreleased"),
    (&["for", "approval"], "unreleased"),
    (&["bill", "of", "materials"], "bom"),
    (&["bills", "of", "materials"], "bom"),
    (&["data", "sheet"], "datasheet"),
    (&["purchase", "order"], "invoice"),
    (&["delivery", "note"], "invoice"),
    (&["change", "notice"], "ecn"),
    (&["first", "article"], "fai"),
    (&["inspection", "plan"], "checklist"),
    (&["control", "plan"], "checklist"),
    (&["test", "plan"], "checklist"),
    (&["test", "results"], "report"),
    (&["setup", "sheet"], "procedure"),
    (&["packing", "slip"], "invoice"),
];

/// A folder with one of these words holds drawings, wherever it is.
pub(super) const DRAWINGS: &[&str] = &["drawing", "drawings", "dwg", "dwgs", "drg", "drgs", "prints", "cad"];
/// A folder with one of these words holds a stage or a format of what lies around it.
pub(super) const STAGES: &[&str] = &[
    "released",
    "release",
    "current",
    "latest",
    "new",
    "issued",
    "approved",
    "published",
    "revisions",
    "revs",
    "pdf",
    "pdfs",
    "dxf",
    "step",
    "engineering",
];
/// A folder with one of these words vouches for what is in it.
pub(super) const RELEASED: &[&str] = &["released", "approved", "issued", "published"];
/// With a number, these name an engineering change.
pub(super) const CHANGES: &[&str] = &["ecn", "ecr", "eco", "dcn", "dcr"];
/// The folders in a folder of this name are called after firms and sites.
pub(super) const OWNERS: &[&str] = &["customers", "clients", "suppliers", "jobs", "projects"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    /// What is handed out. Without a revision in its name it may be newer than any.
    Issue,
    /// Models and pictures, which most firms keep without a revision.
    Working,
    /// Never handed out, but a higher revision in its name casts doubt.
    Unknown,
}

const EXTENSIONS: [(Option<Medium>, &str); 3] = [
    (Some(Medium::Issue), "pdf dwg dxf dwf dwfx dgn step stp iges igs tif tiff plt hpgl"),
    (
        Some(Medium::Working),
        "slddrw sldprt sldasm edrw eprt easm idw ipt iam prt asm drw par psm dft catpart catproduct catdrawing \
         f3d fcstd 3dm skp rvt ifc x_t x_b sat jt stl 3mf obj scad svg ai eps png jpg jpeg sch brd kicad_sch \
         kicad_pcb schdoc pcbdoc",
    ),
    (
        None,
        "bak dwl dwl2 sv$ ac$ tmp temp lck lock lnk url log err old orig swp part crdownload ini db xls xlsx xlsm \
         ods csv doc docx odt rtf txt md ppt pptx msg eml htm html xml json",
    ),
];

/// The format that an extension stands for, or `None` for office documents, backups and side files.
pub(super) fn format(extension: &str) -> Option<(&str, Medium)> {
    static MEDIA: LazyLock<HashMap<&str, Option<Medium>>> = LazyLock::new(|| {
        let entries = |(medium, list): (_, &'static str)| list.split(' ').map(move |known| (known, medium));
        EXTENSIONS.into_iter().flat_map(entries).collect()
    });
    let is_backup = extension.ends_with('~') || extension.ends_with("-bak");
    let medium = MEDIA.get(extension).copied().unwrap_or((!is_backup).then_some(Medium::Unknown))?;
    let format = match extension {
        "stp" => "step",
        "igs" => "iges",
        "tiff" => "tif",
        "jpeg" => "jpg",
        other => other,
    };
    Some((format, medium))
}
