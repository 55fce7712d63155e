//! Text in any script, in matplotlib, Pillow and reportlab.

use super::{each_fails, python};
use crate::support::{Home, Session, project};

/// A session that has run `tests/python/lettering.py`.
fn lettering() -> Session {
    let session = python();
    session.out(&std::fs::read_to_string(project("tests/python/lettering.py")).unwrap());
    session
}

/// Asserts that the cell succeeds with nothing to warn of.
#[track_caller]
fn quietly(session: &Session, code: &str) {
    let reply = session.run(code).ok();
    assert_eq!((reply.text("stderr"), reply.text("notice")), ("", ""), "{code}");
}

#[test]
fn matplotlib_draws_every_script_whatever_its_settings() {
    let session = lettering();
    for code in [
        "check_latin_opens_no_shipped_font()",
        "check_chart()",
        "plt.rcParams['font.sans-serif'] = ['SimHei']; check_chart()",
        "plt.rcdefaults(); plt.style.use('ggplot'); check_chart()",
        "plt.rcdefaults(); check_han_forms()",
        "check_many_mixtures_leave_files_to_open()",
        "check_chart_files()",
    ] {
        quietly(&session, code);
    }
}

#[test]
fn what_is_missing_or_wrong_is_told_once() {
    let session = lettering();
    let chart = "plt.rcParams['font.family'] = 'Arial'\nplt.bar(['北京', '$b$'], [1, 2]);";
    assert_eq!(session.run(chart).text("stderr"), "findfont: Font family 'Arial' not found.\n");
    quietly(&session, chart);
    for code in [
        "plt.title(RARE);",
        "plt.title(RARE + '$x$');",
        "drawn(RARE, ImageFont.load_default(20))",
        "Canvas(io.BytesIO()).drawString(0, 0, RARE)",
    ] {
        let reply = session.run(code).ok().has("notice", "and 3 more");
        assert_eq!(
            (reply.text("stderr"), reply.text("notice").matches("No font").count()),
            ("", 1)
        );
    }
    session.run("plt.title('हिन्दी $x$');").ok().has("notice", "drawn wrongly");
    session
        .run("drawn('हिन्दी', ImageFont.truetype(HINDI, layout_engine=0))")
        .has("notice", "wrongly");
    session
        .run("plt.rc('pdf', use14corefonts=True); plt.title('北'); plt.savefig('a.pdf')")
        .has("notice", "'?'");
    session.run("Canvas(io.BytesIO()).drawString(0, 0, 'שלום')").has("notice", "right to left");
}

#[test]
fn pillow_falls_back_and_names_what_it_cannot_do() {
    let session = lettering();
    quietly(&session, "check_pillow()");
    session.run("ImageFont.truetype('arialbd.ttf')").ok().has("notice", "texgyreheros-bold.otf");
    each_fails(
        &session,
        &[
            ("ImageFont.truetype('absent.ttf')", "/usr/share/fonts"),
            ("ImageFont.truetype(io.BytesIO(b'not a font'))", "OSError"),
            ("ImageFont.truetype('DejaVuSans').getlength('a', direction='ttb')", "ttb"),
            ("ImageFont.truetype('DejaVuSans').get_variation_names()", "no variations"),
            ("drawn('a', ImageFont.truetype('DejaVuSans', 60000))", "Error"),
        ],
    );
}

#[test]
fn reportlab_draws_every_script_as_text() {
    let session = lettering();
    quietly(&session, "check_reportlab()");
    session.run("TTFont('Hei', 'C:/Windows/Fonts/simhei.ttf')").ok().has("notice", "stands in");
    each_fails(&session, &[("TTFont('Absent', 'absent.ttf')", "/usr/share/fonts")]);
}

/// A font whose one character is 𓀀, which no shipped font has.
const FONT: &str = "
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
pen = TTGlyphPen(None)
pen.moveTo((0, 0)); pen.lineTo((0, 700)); pen.lineTo((700, 0)); pen.closePath()
shape, font = pen.glyph(), FontBuilder(1000)
font.setupGlyphOrder(['.notdef', 'man']); font.setupCharacterMap({ord('𓀀'): 'man'})
font.setupGlyf({'.notdef': shape, 'man': shape})
font.setupHorizontalMetrics({'.notdef': (800, 0), 'man': (800, 0)})
font.setupHorizontalHeader(); font.setupNameTable({'familyName': 'Wedge', 'styleName': 'Regular'})
font.setupOS2(); font.setupPost(); font.save('wedge.ttf')";

#[test]
fn fonts_in_the_workspace_or_a_mount_supply_missing_characters() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("shared/fonts")).unwrap();
    let server = home.serve(&["--mount", &format!("{}:/shared", home.path("shared").display())]);
    let chart = "import matplotlib.pyplot as plt\nplt.title('a 𓀀');";
    let session = server.session("python3");
    session.run(chart).has("notice", "U+13000");
    session.out(FONT);
    assert_eq!(session.run(chart).ok().text("notice"), "");
    assert_eq!(session.run("plt.title('𓀀', family='Wedge');").ok().text("stderr"), "");

    std::fs::write(home.path("shared/fonts/wedge.ttf"), session.read("wedge.ttf")).unwrap();
    assert_eq!(server.session("python3").run(chart).ok().text("notice"), "");
    session.out("import os; os.remove('wedge.ttf')");
    quietly(&session, chart);
}
