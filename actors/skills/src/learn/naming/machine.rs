//! The names that scanners, cameras, phones and programs give a file that nobody has named.

use super::super::dates::{months, tokens};

/// Such a name starts with one of these.
pub const MAKERS: &str = "attachment camscanner capture cce ccf cci doc document dok dokument download dsc dscf dscn escaneo \
    gescanntes gopr hpscan image img kmbt mvimg noname numérisation photo pic picture pxl scan scanned scannen scans \
    screenshot skm skmbt unbenannt untitled";
/// `Adobe Scan` and `EPSON012` are a machine's names, but `Adobe 2026-10` is that firm's invoice.
const BRANDS: &str = "adobe epson fax whatsapp xerox";
/// And may go on with these.
const TRIMMINGS: &str = "am at copy device from multifunction page pdf pm printer wa";
/// So many digits and nothing else are a time stamp.
const STAMP_DIGITS: usize = 14;

/// `stem` is a name without its extension. One further word, as in `Scan contract`, makes it a person's.
pub fn is_machines(stem: &str) -> bool {
    let mut words = tokens(stem).filter(|token| !token.is_number());
    let Some(first) = words.next() else {
        let digits: String = stem.matches(char::is_numeric).collect();
        return digits.len() >= STAMP_DIGITS && digits.starts_with("20");
    };
    // Brother's scanners go on with their network address.
    let address = stem.get(3..15).filter(|it| it.chars().all(|c| c.is_ascii_hexdigit()));
    let starts_with = |maker: &str| stem.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(maker));
    address.is_some() && (starts_with("brn") || starts_with("brw"))
        || (first.is_among(MAKERS)
            || first.is_among(BRANDS)
                && tokens(stem).nth(1).is_some_and(|next| next.gap.is_empty() || next.is_among(MAKERS)))
            && words.all(|word| {
                word.text.len() == 1 && word.text.is_ascii()
                    || word.is_among(MAKERS)
                    || word.is_among(TRIMMINGS)
                    || word.is_among(BRANDS)
                    || word.text.len() == 3 && months::lone_month(word.text).is_some()
            })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_that_a_person_may_have_chosen_is_no_machines() {
        let machines = "scan0042|EPSON012|Scannen0001|Scan 2026-10-16 (2)|IMG_2041|SKM_C224e26101609150|BRW3C2AF4A1B2C3_000123|Document (3)|\
            Adobe Scan 16 Oct 2026|WhatsApp Image 2026-10-16 at 09.15.02|20261016091502|Scanned from a Xerox Multifunction Printer";
        let persons = "Scan contract|Copy of budget|Photo of weld|2026-10-16|1131|DN-0315|New prices|Scanlon|Page 12|Scan March|Adobe 2026-11-05|Fax 14 Oct|扫描 合同";
        machines.split('|').for_each(|stem| assert!(super::is_machines(stem), "{stem}"));
        persons.split('|').for_each(|stem| assert!(!super::is_machines(stem), "{stem}"));
    }
}
