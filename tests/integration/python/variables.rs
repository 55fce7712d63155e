//! `session_inspect`.

use serde_json::json;

use super::python;

#[test]
fn variables_are_summarised_without_running_the_users_code() {
    let session = python();
    session.out(
        "import numpy as np, pandas as pd
sales = pd.DataFrame({'region': ['n'] * 1234, 'amount': 1.5})
amounts, grid, huge, _private = sales.amount, np.zeros((2, 3)), 10**9999, 1
class Loud:
    def __repr__(self): raise SystemExit
    __len__ = __repr__
def total(rows, *, net): pass
items, lookup, text, numbers = [Loud(), 1.5, 'a', [1], None, 0], {'k': 2}, 'é' * 500, iter(range(3))",
    );
    let listed = session.call("session_inspect", json!({})).ok();
    let [names, types, summaries] =
        ["name", "type", "summary"].map(|field| listed.each("variables", field));
    let rows: Vec<_> =
        (0..names.len()).map(|n| format!("{} {}: {}", names[n], types[n], summaries[n])).collect();
    assert_eq!(
        rows,
        [
            "sales DataFrame: 1234 rows x 2 columns: region (str), amount (float64)",
            "amounts Series: 1234 values of float64, named 'amount'",
            "grid ndarray: shape (2, 3) of float64",
            "huge int: <an integer of 33216 bits>",
            "Loud type: class Loud",
            "total function: total(rows, net)",
            "items list: 6 items: <__main__.Loud>, 1.5, 'a', <list of 1>, None, ...",
            "lookup dict: 1 items: 'k': 2",
            &format!("text str: length 500: '{}...", "é".repeat(76)),
            "numbers range_iterator: <range_iterator>",
        ]
    );
    assert_eq!(session.run("next(numbers)").text("result"), "0");
}
