//! One page of a table. The filters mislead exactly where the live platform's do.

use std::cmp::Ordering;
use std::sync::Arc;

use serde_json::Value;

use super::table::Row;

pub const MAX_LIMIT: u64 = 1000;
const DEFAULT_LIMIT: u64 = 20;
const DEFAULT_ORDER: &str = "created_at";
const CONTROLS: [&str; 5] = ["limit", "offset", "sort_by", "sort_order", "search"];
const SEARCHED: [&str; 8] =
    ["filename", "name", "code", "title", "subject", "description", "tags", "details"];

/// The page as JSON text, or `None` if `sort_by` names no field.
pub fn page(table: &[Arc<Row>], args: &Value) -> Option<String> {
    let filters = args.as_object().into_iter().flatten();
    let filters: Vec<_> = filters.filter(|(name, _)| !CONTROLS.contains(&name.as_str())).collect();
    let search = args["search"].as_str().map(lower);
    let mut rows: Vec<_> = table
        .iter()
        .filter(|row| filters.iter().all(|(field, wanted)| passes(&row.value[*field], wanted)))
        .filter(|row| search.as_ref().is_none_or(|pattern| found(row, pattern)))
        .collect();

    let field = args["sort_by"].as_str().unwrap_or(DEFAULT_ORDER);
    if field != DEFAULT_ORDER {
        if !table.is_empty() && table.iter().all(|row| row.value.get(field).is_none()) {
            return None;
        }
        rows.sort_by(|a, b| order(&b.value[field], &a.value[field]));
    }
    if args.get("sort_order").is_some_and(|order| order != "desc") {
        rows.reverse();
    }

    let limit = args["limit"].as_u64().unwrap_or(DEFAULT_LIMIT);
    let (offset, total) = (args["offset"].as_u64().unwrap_or(0), rows.len());
    let data = array(rows.into_iter().skip(offset as usize).take(limit as usize));
    Some(format!(r#"{{"data":{data},"total":{total},"limit":{limit},"offset":{offset}}}"#))
}

pub fn array<'a>(rows: impl Iterator<Item = &'a Arc<Row>>) -> String {
    format!("[{}]", rows.map(|row| row.json()).collect::<Vec<_>>().join(","))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or(value.as_bool().map(f64::from))
}

fn order(a: &Value, b: &Value) -> Ordering {
    let key = |value| number(value).unwrap_or(f64::NEG_INFINITY);
    key(a).total_cmp(&key(b)).then_with(|| a.as_str().cmp(&b.as_str()))
}

fn passes(field: &Value, wanted: &Value) -> bool {
    let wanted = match wanted {
        Value::String(text) => text,
        Value::Bool(flag) => return number(field).is_some_and(|number| number != 0.0) == *flag,
        _ => return number(field).is_some_and(|number| Some(number) == wanted.as_f64()),
    };
    // As in SQL, a null field compares with nothing, so even `ne:` drops it.
    let compare = |operand: &str| match field {
        Value::String(text) => Some(text.as_str().cmp(operand)),
        _ => {
            number(field)?.partial_cmp(&operand.parse().ok().or(operand.parse::<bool>().ok().map(f64::from))?)
        }
    };
    let ordered = |operand: &str, holds: fn(Ordering) -> bool| {
        let parses = operand.parse::<f64>().is_ok() || operand.parse::<jiff::civil::DateTime>().is_ok();
        parses && compare(operand).is_some_and(holds)
    };
    match wanted.split_once(':') {
        Some(("ne", operand)) => compare(operand).is_some_and(Ordering::is_ne),
        Some(("gt", operand)) => ordered(operand, Ordering::is_gt),
        Some(("gte", operand)) => ordered(operand, Ordering::is_ge),
        Some(("lt", operand)) => ordered(operand, Ordering::is_lt),
        Some(("lte", operand)) => ordered(operand, Ordering::is_le),
        _ => wanted.split(',').any(|choice| compare(choice.trim()).is_some_and(Ordering::is_eq)),
    }
}

fn lower(text: &str) -> Vec<char> {
    text.to_lowercase().chars().collect()
}

fn found(row: &Row, pattern: &[char]) -> bool {
    SEARCHED.iter().filter_map(|field| row.text(field)).any(|text| like(&lower(text), pattern))
}

/// SQL's `LIKE '%pattern%'`: `%` is any run of characters and `_` is any one.
fn like(text: &[char], pattern: &[char]) -> bool {
    let mut pieces = pattern.split(|sign| *sign == '%').filter(|piece| !piece.is_empty());
    let rest = pieces.try_fold(text, |text, piece| {
        let fits =
            |window: &[char]| window.iter().zip(piece).all(|(have, want)| have == want || *want == '_');
        text.get(text.windows(piece.len()).position(fits)? + piece.len()..)
    });
    rest.is_some()
}
