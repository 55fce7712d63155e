//! The orders of `PROCINFO["sorted_in"]`, `asort` and `asorti`.

use std::cmp::Ordering;

use support::awk::text;
use support::sort::merge_sort;

use super::ast::{Bi, Expr};
use super::interp::{ArrId, Elem, Interp, R};
use super::value::{Value, str_to_num};

type Entry = (String, Elem);
type Order = fn(&Interp, &Entry, &Entry) -> Ordering;

impl Interp {
    fn by_text(&self, a: &str, b: &str) -> Ordering {
        let folded = self.ignorecase.then(|| text::compare(&text::lower(a), &text::lower(b)));
        folded.unwrap_or_else(|| text::compare(a, b))
    }

    fn by_index_number(&self, (a, _): &Entry, (b, _): &Entry) -> Ordering {
        by_number(str_to_num(a), str_to_num(b)).then_with(|| self.by_text(a, b))
    }

    /// Subarrays come last, and equal values are in the order of their indices.
    fn by_value(
        &self,
        a: &Entry,
        b: &Entry,
        order: fn(&Value, &Value) -> Option<Ordering>,
    ) -> Ordering {
        let values = match (&a.1, &b.1) {
            (Elem::Val(a), Elem::Val(b)) => {
                order(a, b).unwrap_or_else(|| self.by_text(&self.to_str(a), &self.to_str(b)))
            }
            (a, b) => matches!(a, Elem::Arr(_)).cmp(&matches!(b, Elem::Arr(_))),
        };
        values.then_with(|| self.by_text(&a.0, &b.0))
    }

    fn sorted(&mut self, array: ArrId, how: &str) -> R<Vec<Entry>> {
        let Some(array) = self.array(array) else { return Ok(Vec::new()) };
        let keys = super::order::gawk_order(array.keys()).into_iter();
        let entries = keys.filter_map(|key| array.get(&key).cloned().map(|it| (key, it))).collect();
        let (kind, direction) = how.rsplit_once('_').unwrap_or_default();
        let order: Order = match (kind, matches!(direction, "asc" | "desc")) {
            _ if how == "@unsorted" => return Ok(entries),
            ("@ind_str", true) => |this, a, b| this.by_text(&a.0, &b.0),
            ("@ind_num", true) => Self::by_index_number,
            ("@val_str", true) => |this, a, b| this.by_value(a, b, |_, _| None),
            ("@val_num", true) => |this, a, b| this.by_value(a, b, as_numbers),
            ("@val_type", true) => |this, a, b| this.by_value(a, b, numbers_first),
            _ => return self.sorted_by_function(entries, how),
        };
        let wrong = if direction == "asc" { Ordering::Greater } else { Ordering::Less };
        merge_sort(entries, &mut |a, b| Ok(order(self, a, b) == wrong))
    }

    fn sorted_by_function(&mut self, entries: Vec<Entry>, name: &str) -> R<Vec<Entry>> {
        let Some(function) = self.prog.funcs.iter().position(|it| it.name == name) else {
            return Err(self.fatal_at(&format!("sort comparison function `{name}' is not defined")));
        };
        let count = self.prog.funcs[function].params.len().min(4);
        merge_sort(entries, &mut |a, b| {
            let pair =
                |(key, element): &Entry| [Expr::Str(key.clone()), Expr::Held(element.clone())];
            let arguments = [pair(a), pair(b)];
            Ok(self.call_user(function as u32, &arguments.as_flattened()[..count])?.to_num() > 0.)
        })
    }

    /// In gawk a key that was a whole number or came from the input compares as a number, unless
    /// the keys are sorted as strings.
    pub(super) fn loop_keys(&mut self, array: ArrId) -> R<Vec<Value>> {
        let how = self.procinfo_str("sorted_in").unwrap_or_default();
        let keys = match &how[..] {
            "" => super::order::gawk_order(self.array(array).map_or(Vec::new(), |it| it.keys())),
            how => self.sorted(array, how)?.into_iter().map(|(key, _)| key).collect(),
        };
        let value = if how.starts_with("@ind_str") { Value::Str } else { Value::from_input };
        Ok(keys.into_iter().map(value).collect())
    }

    pub(super) fn bi_asort(&mut self, function: Bi, arguments: &[Expr]) -> R<Value> {
        let source = self.array_of_expr(&arguments[0])?;
        let target = arguments.get(1).map_or(Ok(source), |it| self.array_of_expr(it))?;
        let how = arguments.get(2).map_or(Ok(Value::Uninit), |it| self.eval(it))?;
        let how = match (self.text_of(how), function) {
            (how, _) if !how.is_empty() => how,
            (_, Bi::Asorti) => "@ind_str_asc".into(),
            _ => "@val_type_asc".into(),
        };
        let index = if how.starts_with("@ind_str") { Value::Str } else { Value::from_input };
        let mut values = Vec::new();
        for (key, element) in self.sorted(source, &how)? {
            values.push(match element {
                _ if function == Bi::Asorti => index(key),
                Elem::Val(value) => value,
                Elem::Arr(_) => return Err(self.fatal_at("asort: subarrays are not supported")),
            });
        }
        let count = Value::Num(values.len() as f64);
        self.fill_array(target, values).map(|()| count)
    }
}

fn by_number(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// `None` leaves the decision to the text of the values.
fn as_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    Some(by_number(a.to_num(), b.to_num())).filter(|order| order.is_ne())
}

fn numbers_first(a: &Value, b: &Value) -> Option<Ordering> {
    match (a.is_numeric(), b.is_numeric()) {
        (true, true) => Some(by_number(a.to_num(), b.to_num())),
        (false, false) => None,
        (a, b) => Some(b.cmp(&a)),
    }
}
