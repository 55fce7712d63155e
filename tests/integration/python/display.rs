//! Rich display: `IPython.display`, the `_repr_*_` methods, and pages for a browser.

use super::charts::size;
use super::python;
use crate::support::{Reply, Server, Session};

const PRELUDE: &str = "
import base64, io, matplotlib.pyplot as plt, pandas as pd, PIL.Image
from IPython.display import *
def encoded(width, format='PNG', **options):
    file = io.BytesIO()
    PIL.Image.new('RGB', (width, 2), 'red').save(file, format, **options)
    return file.getvalue()
def having(**forms):
    return type('Thing', (), {f'_repr_{n}_': lambda *_, f=f, **__: f for n, f in forms.items()})()
";

fn notebook() -> Session {
    let session = python();
    session.out(PRELUDE);
    session
}

fn widths(reply: &Reply) -> Vec<u32> {
    reply.images().iter().map(|png| size(png).0).collect()
}

/// The first page that the reply names.
#[track_caller]
fn page(session: &Session, reply: &Reply) -> String {
    let name = reply.text("notice").split([' ', ',']).find(|word| word.ends_with(".html"));
    String::from_utf8(session.read(name.unwrap_or_else(|| panic!("no page: {}", **reply)))).unwrap()
}

#[test]
fn pictures_come_back_as_images() {
    let session = notebook();
    session.out("open('a.jpg', 'wb').write(encoded(6, 'JPEG'))");
    session.out("turned = PIL.Image.Exif(); turned[274] = 6");
    for (value, width) in [
        ("having(png=encoded(3))", 3),
        ("having(png=(base64.b64encode(encoded(4)).decode(), {}), html='<b>x</b>')", 4),
        ("having(png=None, jpeg=encoded(5, 'JPEG'))", 5),
        ("having(jpeg=encoded(9, 'JPEG', exif=turned))", 2),
        ("having(mimebundle={'image/gif': encoded(7, 'GIF')}, svg='unused')", 7),
        ("having(png=encoded(8000))", 2000),
        ("Image('a.jpg')", 6),
        ("Image(encoded(8, 'BMP'), width=100)", 8),
        ("plt.get_cmap('viridis')", 512),
    ] {
        let reply = session.run(&format!("display({value})\n{value}")).ok();
        let told = [reply.text("stdout"), reply.text("stderr"), reply.text("notice")].concat();
        assert_eq!((widths(&reply), &*told), (vec![width; 2], ""), "{value}");
    }
    let shown = session.run("PIL.Image.new('L', (3, 1)).show(); display_png(encoded(4), raw=True)");
    assert_eq!(widths(&shown), [3, 4]);
}

#[test]
fn an_svg_is_drawn() {
    let session = notebook();
    let svg = "'<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"900\" height=\"30\"/>'";
    let reply = session.run(&format!("display(SVG({svg})); having(svg={svg})")).ok();
    assert_eq!(widths(&reply), [900, 900]);
    session.run("having(svg='<svg')").ok().has("notice", "image/svg+xml").has("stderr", "SVG");
}

#[test]
fn a_displayed_figure_stays_open_and_is_sent_again_only_if_it_changes() {
    let session = notebook();
    let shown = "plt.figure(figsize=(1, 1)); plt.plot([1]); display(plt.gcf())\n";
    let kept = session.run(&format!("{shown}len(plt.gca().lines)"));
    assert_eq!((kept.text("result"), kept.images().len()), ("1", 1));
    assert_eq!(session.run(&format!("{shown}plt.title('later');")).images().len(), 2);
}

#[test]
fn text_forms_come_back_as_text_and_tables_stay_as_they_print() {
    let session = notebook();
    session.out("import sympy, unittest.mock; from sklearn.dummy import DummyRegressor");
    for (value, text) in [
        ("Markdown('# Sales')", "# Sales"),
        ("Math('x^2')", r"$\displaystyle x^2$"),
        ("having(latex='$y$')", "$y$"),
        ("JSON({'é': 1})", "{\n  \"é\": 1\n}"),
        ("having(mimebundle=({'text/plain': 'words'}, {}))", "words"),
        ("FileLink('absent.csv')", "/workspace/absent.csv does not exist"),
        ("pd.DataFrame({'a': [1]})", "   a\n0  1"),
        ("sympy.Symbol('x') ** 2", "x**2"),
        ("DummyRegressor()", "DummyRegressor()"),
        ("HTML", "<class 'cellkeep.ipython.objects.HTML'>"),
        ("unittest.mock.Mock(__repr__=lambda _: 'mock')", "mock"),
    ] {
        let reply = session.run(&format!("display({value})\n{value}")).ok();
        assert_eq!((reply.text("stdout").trim_end(), reply.text("result")), (text, text));
        assert_eq!([reply.text("notice"), reply.text("stderr")], ["", ""], "{value}");
    }
    let itself = "class Own:\n    def _ipython_display_(self): display(Markdown('mine'))\nOwn()";
    let reply = session.run(itself).ok();
    assert_eq!((reply.text("stdout"), reply.text("result")), ("mine\n", ""));
    assert_eq!(session.out("import os; print(os.listdir())"), "[]");
}

#[test]
fn what_needs_a_browser_is_saved_as_one_page_for_the_cell() {
    let session = notebook();
    session.write("display-1.html", "the user's");
    let reply = session.run(
        "import os; os.chdir('/tmp')
display(HTML('<h1>Café &amp; co</h1><style>unseen {}</style>'), Javascript('f(\"</script>\")'))
index = pd.MultiIndex.from_product([['n'], ['a', 'b']])
pd.DataFrame([[1, 2], [3, 4]], index, index).style.highlight_max()",
    );
    assert_eq!(reply.text("stdout"), "Café & co\n");
    assert_eq!(reply.text("result"), "| | n\n| | a | b\nn | a | 1 | 2\n| b | 3 | 4");
    let html = page(&session, &reply.has("notice", "display-2.html (HTML, JavaScript, Styler)"));
    assert!(html.starts_with("<!DOCTYPE html>") && html.ends_with("</html>\n"), "{html}");
    for part in ["charset=\"utf-8\"", "<h1>Café", r#"f("\x3C/script>")"#, "yellow"] {
        assert!(html.contains(part), "no {part} in {html}");
    }
    assert_eq!(session.read("display-1.html"), b"the user's");

    let whole = "<!doctype html><p>whole";
    assert_eq!(page(&session, &session.run(&format!("HTML('{whole}')"))), whole);
    let sound = session.run("Audio([0, 0.5, -0.5], rate=8000)");
    assert!(page(&session, &sound).contains("data:audio/wav;base64,UklGR"));
    let opened = session
        .run("import webbrowser; open('a b.html', 'w').write('mine')\nwebbrowser.open('a b.html')");
    assert_eq!(page(&session, &opened), "mine");
    let failed = session.run("display(HTML('<p>before')); 1 / 0").verdict("RTE");
    assert!(page(&session, &failed).contains("before"));
}

#[test]
fn the_last_of_what_a_cell_clears_or_updates_is_kept() {
    let session = notebook();
    let frames = session
        .run("for n in range(1, 21): clear_output(wait=True); display(Image(encoded(n)))")
        .has("notice", "left out: 19");
    assert_eq!(widths(&frames), [20]);
    let updated = session.run(
        "picture = display(Image(encoded(1)), display_id=True); display(Image(encoded(2)))
words = display(HTML('<p>started'), display_id='status')
picture.update(Image(encoded(3))); update_display(HTML('<p>ended'), display_id='status')",
    );
    assert_eq!(widths(&updated), [3, 2]);
    let html = page(&session, &updated);
    assert!(html.contains("ended") && !html.contains("started"), "{html}");
}

#[test]
fn nothing_that_is_shown_vanishes_without_a_word() {
    let session = notebook();
    let broken = "class Broken:
    def _repr_png_(self): raise ValueError('no ink')
    def _repr_markdown_(self): return 'instead'
Broken()";
    let reply = session.run(broken).ok().has("notice", "Broken._repr_png_ failed");
    reply.has("stderr", "ValueError: no ink").has("stderr", "line 2").has("result", "instead");
    for (code, words) in [
        ("having(png=b'not a picture')", "Showing Thing as image/png failed"),
        ("having(html=3)", "Showing Thing as text/html failed"),
        ("having(mimebundle=[])", "Thing._repr_mimebundle_ failed"),
        ("display({'application/vnd.jupyter.widget-view+json': {}}, raw=True)", "Widgets"),
        ("display({'model/x3d': ''}, raw=True)", "model/x3d cannot be shown"),
        ("for n in range(10): display(Image(encoded(1)))", "2 figures were left out"),
        ("clear_output()\nfor n in range(10): display(Image(encoded(1)))", "2 figures were left"),
        ("Image(encoded(1, 'GIF', append_images=[PIL.Image.new('L', (1, 2))]))", "only the first"),
        ("import webbrowser; webbrowser.open('about:blank')", "no browser"),
    ] {
        session.run(code).ok().has("notice", words);
    }
    session.run("plt.title('$^$'); plt.figure().text(0, 0, 'a');").has("notice", "being drawn: 1");

    let full = Server::start(&["--limit", "workspace_mb=1"]).session("python3");
    full.run("display({'text/html': 'x' * 2**21}, raw=True)").has("notice", "could not be saved");
    assert_eq!(full.out("import os; print(os.listdir())"), "[]");
}

#[test]
fn a_program_shows_things_too() {
    let session = python();
    session.write("show.py", format!("{PRELUDE}display(Image(encoded(3)), HTML('<p>words'))"));
    let started = session.run("import os; os.system('python show.py')");
    let run = session.call("session_run", serde_json::json!({"entry_file": "show.py"}));
    for reply in [started, run] {
        assert_eq!((widths(&reply), reply.text("stdout")), (vec![3], "words\n"));
        assert!(page(&session, &reply).contains("<p>words"));
    }
}

#[test]
fn the_stand_in_does_not_mislead_libraries() {
    let session = python();
    let probes = "
import matplotlib.pyplot as plt, pandas as pd, sympy, tqdm.auto, tqdm.notebook
plt.switch_backend('agg'); plt.ion(); sympy.init_printing()
pd.set_option('display.html.table_schema', True)
print(pd.DataFrame({'a': ['x' * 99]}), tqdm.auto.tqdm.__mro__)
print(list(tqdm.notebook.trange(2, disable=True)))";
    let without = session.out(probes);
    let session = python();
    assert_eq!(session.out(&format!("import IPython{probes}")), without);
    session.run("IPython.core.display.HTML, IPython.get_ipython()").has("result", "Shell");
    session.run("import IPython.core.magic").verdict("RTE").has("stderr", "stand-in");
}
