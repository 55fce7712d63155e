//! A program lends its own functions to the code that it runs.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Barrier, Mutex, mpsc};

use cellkeep::{Builder, ErrorKind, Notebook, Session, Verdict};
use serde::Deserialize;

use crate::support::{Home, runtimes};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    lines: Vec<Line>,
    off_cents: Option<u128>,
}

#[derive(Deserialize)]
struct Line {
    sku: String,
    count: u128,
}

fn price(order: Order) -> Result<u128, String> {
    let costs = order.lines.iter().map(|line| match &*line.sku {
        "tea" => Ok(250 * line.count),
        "fireworks" => panic!("too close"),
        other => Err(format!("we do not sell {other}")),
    });
    Ok(costs.sum::<Result<u128, _>>()? - order.off_cents.unwrap_or(0))
}

fn builder(home: &Home) -> Builder {
    let builder = Notebook::builder().state(home.path("state")).runtimes(runtimes());
    builder.function("shop.price", "What an order costs.", price)
}

fn session(builder: Builder) -> Session {
    let session = builder.open().unwrap().start_session().unwrap();
    printed(&session, "python", "from cellkeep import tools");
    session
}

fn printed(session: &Session, language: &str, code: &str) -> String {
    let outcome = session.run(language, code).unwrap();
    assert_eq!(outcome.verdict, Verdict::Finished, "{outcome:?}");
    outcome.stdout.trim().into()
}

#[test]
fn a_function_is_found_and_called_as_a_tool_is() {
    let home = Home::new();
    let count = |any: BTreeMap<String, bool>| Ok::<_, Infallible>([any.len()]);
    let lent = builder(&home)
        .function("shop.motto", "", |()| Ok::<_, Infallible>("\"Tea\" first"))
        .function("maps.count", "", count);
    let session = session(lent);
    for (code, expected) in [
        ("tools.shop.price(lines=[{'sku': 'tea', 'count': 2}], offCents=1)", "499"),
        ("tools.shop.price(lines=[{'sku': 'tea', 'count': 2**70}]) == 250 * 2**70", "True"),
        ("tools.shop.motto(), tools.maps.count(a=True, b=False)", "\"Tea\" first [2]"),
        (
            "tools.search('costs')[0]['signature']",
            "shop.price(lines: array<object>, offCents?: integer)",
        ),
        ("'array<{sku: string, count: integer}>' in tools.shop.price.describe()['help']", "True"),
    ] {
        assert_eq!(printed(&session, "python", &format!("print({code})")), expected);
    }
    let code = "import { tools } from 'cellkeep'; console.log(await tools.shop.price({lines: []}))";
    assert_eq!(printed(&session, "js", code), "0");
}

#[test]
fn an_error_a_panic_and_wrong_arguments_are_tool_errors() {
    let home = Home::new();
    let large = |()| Ok::<_, Infallible>("x".repeat(2 << 20));
    let session =
        session(builder(&home).function("shop.all", "", large).limit("tool_result_mb", 1));
    for (call, words) in [
        ("price(lines=[{'sku': 'ale', 'count': 1}])", "we do not sell ale"),
        ("price(lines=[{'sku': 'fireworks', 'count': 1}])", "panicked: too close"),
        ("price()", "missing field `lines`"),
        ("price(lines=[], off_cents=1)", "no off_cents. It takes offCents"),
        ("all(n=1)", "no n. It takes none"),
        ("all()", "tool_result_mb"),
    ] {
        let told = session.run("python", &format!("tools.shop.{call}")).unwrap().stderr;
        assert!(told.contains("ToolError") && told.contains(words), "{told}");
    }
}

#[test]
fn calls_overlap_and_a_slow_one_does_not_outlast_its_cell() {
    let home = Home::new();
    let (meeting, (_release, released)) = (Barrier::new(3), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let lent = builder(&home)
        .function("shop.meet", "", move |()| Ok::<_, Infallible>(meeting.wait().is_leader()))
        .function("shop.wait", "", move |()| released.lock().unwrap().recv())
        .limit("timeout_seconds", 5);
    let session = session(lent);
    let code = "import asyncio\n\
                met = await asyncio.gather(*(tools.shop.meet.call_async() for _ in range(3)))";
    printed(&session, "python", code);
    let late = session.run("python", "tools.shop.wait()").unwrap();
    assert_eq!((late.verdict, late.rolled_back), (Verdict::TimedOut, false));
    assert_eq!(printed(&session, "python", "print(sum(met))"), "1");
}

#[test]
fn a_function_that_cannot_be_lent_is_named() {
    let home = Home::new();
    for (lent, words) in [
        (builder(&home).function("price", "", price), "two parts"),
        (builder(&home).function("shop.", "", price), "one line"),
        (builder(&home).function("shop.price", "", price), "same name"),
        (builder(&home).function("shop.n", "", |n: u8| Ok::<_, Infallible>(n)), "a struct"),
    ] {
        let error = lent.open().unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidInput, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_builder_with_functions_keeps_its_traits() {
    fn shown(
        it: impl std::fmt::Debug + Clone + Send + Sync + UnwindSafe + RefUnwindSafe,
    ) -> String {
        format!("{it:?}")
    }
    assert!(shown(builder(&Home::new())).contains("shop.price"));
}
