//! One-page PDFs of ASCII text in the standard fonts. The same input gives the same bytes.

/// The border, the title block and the general notes of an A4 drawing.
const DRAWING_FRAME: &str = "1.5 w 24 24 794 547 re 518 24 300 118 re S 0.5 w 518 112 m 818 112 l S
BT /Plain 9 Tf 14 TL 44 76 Td (Dimensions in millimetres. Do not scale.) Tj
T* (General tolerances to ISO 2768-m.) Tj T* (Remove all burrs and sharp edges.) Tj ET";

/// A letter whose first line is its heading.
pub fn document(text: &str) -> String {
    file("595 842", &format!("{}\n0.5 w 64 752 m 531 752 l S", lines(text, "64 762")))
}

/// `outline` is in PDF path operators.
pub fn drawing(outline: &str, title_block: &str) -> String {
    file("842 595", &format!("{}\n{DRAWING_FRAME}\n1.2 w {outline}", lines(title_block, "530 121")))
}

fn lines(text: &str, start: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('(', "\\(").replace(')', "\\)");
    let (heading, body) = text.split_once('\n').unwrap_or((&text, ""));
    let body: String = body.lines().map(|line| format!("T* ({line}) Tj\n")).collect();
    format!("BT /Bold 16 Tf {start} Td ({heading}) Tj /Plain 11 Tf 0 -10 Td 18 TL\n{body}ET")
}

fn file(size: &str, content: &str) -> String {
    let font =
        |name| format!("<< /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".into(),
        format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size}] /Contents 4 0 R \
             /Resources << /Font << /Plain 5 0 R /Bold 6 0 R >> >> >>"
        ),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        font("Helvetica"),
        font("Helvetica-Bold"),
    ];
    let (mut pdf, mut offsets) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        offsets += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (count, table) = (objects.len() + 1, pdf.len());
    format!(
        "{pdf}xref\n0 {count}\n{offsets}trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{table}\n%%EOF\n"
    )
}
