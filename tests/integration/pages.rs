//! A PDF's page or an SVG as a picture: by the tool, from Python and in the shell.

use serde_json::json;

use crate::support::{Reply, Server, Session};

fn with_fixtures(server: &Server) -> Session {
    let session = server.session("python3");
    session.out(include_str!("../fixtures/pages.py"));
    session
}

fn start() -> Session {
    with_fixtures(&Server::start(&[]))
}

fn look(session: &Session, path: &str, page: u32) -> Reply {
    session.call("session_read_file", json!({"path": path, "as_image": true, "page": page}))
}

/// The size of the reply's picture, and the box around what is drawn in it.
fn ink(session: &Session, reply: &Reply) -> String {
    session.write("seen.png", &reply.images()[0]);
    session.out("print(ink('seen.png'))")
}

#[test]
fn the_tool_shows_a_page_or_an_svg() {
    let session = start();
    session.out(
        "import pypdf
write_pdf('a.pdf', pages=3)
writer = pypdf.PdfWriter(clone_from='a.pdf'); writer.pages[1].rotate(90); writer.write('a.pdf')
write_svg('a.svg', '<rect x=\"10\" width=\"40\" height=\"20\"/>')",
    );
    let first = look(&session, "a.pdf", 0).ok();
    assert_eq!((&first["pages"], first.get("notice")), (&json!(3), None));
    assert_eq!(ink(&session, &first), "(800, 400) (0, 320, 160, 400)");
    assert_eq!(ink(&session, &look(&session, "a.pdf", 2)), "(400, 800) (0, 0, 80, 160)");
    assert_eq!(ink(&session, &look(&session, "a.svg", 0)), "(800, 400) (40, 0, 200, 80)");
    look(&session, "a.pdf", 4).refused("validation", "no page 4: the PDF has 3 pages");
    look(&session, "a.svg", 2).refused("validation", "has no pages");
    session.call("session_read_file", json!({"path": "a.pdf"})).has("notice", "set as_image");
}

#[test]
fn a_file_that_cannot_be_drawn_is_refused_with_its_cause() {
    let session = with_fixtures(&Server::start(&["--limit", "memory_mb=256"]));
    session.out(
        r#"import pypdf
write_pdf('a.pdf')
writer = pypdf.PdfWriter(clone_from='a.pdf'); writer.encrypt('key'); writer.write('locked.pdf')
Path('cut.pdf').write_bytes(Path('a.pdf').read_bytes()[:60])
packer = zlib.compressobj(1)
megabyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
write_pdf('bomb.pdf', packed=megabyte + megabyte[2:] * 600)
write_svg('open.svg', '<g>')
for name in 'empty.pdf', 'a.docx', 'a.pptx', 'a.xlsx': Path(name).touch()
for name in 'page.pdf', 'page.svg': Path(name).write_text('<html></html>')"#,
    );
    for (path, code, cause) in [
        ("locked.pdf", "validation", "needs its password"),
        ("cut.pdf", "validation", "cut short"),
        ("empty.pdf", "validation", "is empty"),
        ("page.pdf", "validation", "not a PDF"),
        ("bomb.pdf", "resource_exhausted", "more memory"),
        ("open.svg", "validation", "not well-formed"),
        ("page.svg", "validation", "begins with <html>"),
        ("a.docx", "validation", "a Word document"),
        ("a.pptx", "validation", "a PowerPoint deck"),
        ("a.xlsx", "validation", "a workbook"),
    ] {
        look(&session, path, 0).refused(code, cause);
    }
    let shell = session.speaking("bash");
    shell.run("pdftoppm -upw other locked.pdf out").has("stderr", "not its password");
    shell.run("pdftoppm -r 90000 a.pdf out").has("stderr", "250000 by 125000 pixels is too large");
    shell.out("pdftoppm -png -r 72 -upw key locked.pdf out");
    assert_eq!(session.out("print(ink('out-1.png'))"), "(200, 100) (0, 80, 40, 100)");
}

#[test]
fn what_is_not_drawn_is_told() {
    let session = start();
    let image = "/Subtype /Image /Width 9 /Height 9 /BitsPerComponent 8 /ColorSpace /DeviceGray";
    let with_image = |data: &str, filter: &str| {
        format!(
            "b'99 0 0 99 0 0 cm /I Do', resources='/XObject << /I 4 0 R >>', \
             fourth=stream({data}, '{image} {filter}')"
        )
    };
    let with_font =
        |font: &str| format!("b'BT /F 20 Tf (AB) Tj ET', resources='/Font << /F << {font} >> >>'");
    let annotated = |entries: &str| format!("page='/Annots [<< /Rect [0 0 9 9] {entries} >>]'");
    let pdfs = [
        ("b'/I Do'".into(), "drawing I is missing"),
        ("b'/S sh'".into(), "gradient"),
        ("b'/Pattern cs /P scn'".into(), "pattern"),
        ("b'BT /G 9 Tf (A) Tj ET'".into(), "font G is not defined"),
        ("b'0 m 0 0 9 9 re f'".into(), "all that follows"),
        ("packed=zlib.compress(CORNER)[:-9]".into(), "cut short"),
        ("packed=zlib.compress(CORNER, 0).replace(b'40', b'90')".into(), "fails its checksum"),
        (with_image("b'no picture'", "/Filter /DCTDecode"), "image cannot be decoded"),
        (with_image("bytes(81)", "/Filter /Novel"), "unknown encoding Novel"),
        ("page='/MediaBox [0 0 200 8000]'".into(), "shrunk 5.0 times"),
        (with_image("bytes(30)", ""), "image is cut short"),
        (with_font("/Subtype /TrueType /BaseFont /Wingdings"), "stands in for Wingdings"),
        (
            with_font(
                "/Subtype /Type1 /BaseFont /Courier /Encoding << /Differences [65 /uni0E01] >>",
            ),
            "U+0E01",
        ),
        (
            with_font(
                "/Subtype /Type0 /BaseFont /Lost /Encoding /Identity-H /DescendantFonts [<< >>]",
            ),
            "some characters are boxes",
        ),
        ("page='/Annots [9 0 R]'".into(), "annotation or a form field is missing"),
        (annotated("/Subtype /FreeText /Contents (Note)"), "FreeText annotation"),
        (annotated("/Subtype /Widget /FT /Tx /V (Ann)"), "form field"),
    ];
    for (arguments, told) in pdfs {
        session.out(&format!("write_pdf('a.pdf', {arguments})"));
        look(&session, "a.pdf", 1).ok().has("notice", told);
    }
    for (body, told) in [
        ("<image href='logo.png'/>", "'logo.png' is outside the file"),
        ("<image href='data:image/png;base64,AAAA'/>", "image"),
        ("<use href='icons.svg#a'/>", "icons.svg#a"),
        ("<foreignObject/>", "foreignObject"),
        ("<text y='20' font-family='Papyrus'>a</text>", "stands in for Papyrus"),
        ("<text y='20'>\u{13000}</text>", "U+13000"),
    ] {
        session.out(&format!("write_svg('a.svg', \"{body}\")"));
        look(&session, "a.svg", 0).ok().has("notice", told);
    }
}

#[test]
fn text_needs_no_font_in_the_file() {
    let session = start();
    session.out(
        "from reportlab.pdfbase import pdfmetrics, cidfonts
from reportlab.pdfgen.canvas import Canvas
canvas = Canvas('a.pdf', (200, 100))
for font, text in ('Times-Bold', 'H'), ('STSong-Light', '一'), ('HeiseiMin-W3', '一'):
    if text != 'H': pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(font))
    canvas.setFont(font, 50); canvas.drawString(0, 20, text); canvas.showPage()
canvas.save()
write_svg('a.svg', '<text y=\"50\" font-family=\"Arial\">office 销售 한글 नमस्ते ไทย 🚀</text>')",
    );
    for (path, page) in [("a.pdf", 1), ("a.pdf", 2), ("a.pdf", 3), ("a.svg", 0)] {
        let reply = look(&session, path, page).ok();
        assert_eq!(reply.get("notice"), None);
        session.write(&format!("{page}.png"), &reply.images()[0]);
    }
    // The character for "one" is a single flat stroke, which no box or Latin letter resembles.
    let shapes = "for page in 1, 2, 3:
    left, top, right, bottom = ImageChops.invert(Image.open(f'{page}.png')).getbbox()
    print(right - left > 5 * (bottom - top), end=' ')";
    assert_eq!(session.out(shapes), "False True True");

    // A word has the same shape after another script as it has alone.
    let word = r#"import subprocess
def right_half(text):
    write_svg('a.svg', f'<text x="199" y="50" font-size="30" text-anchor="end">{text}</text>')
    subprocess.run(['rsvg-convert', '-o', 'a.png', 'a.svg'], check=True)
    return ink(Image.open('a.png').crop((100, 0, 200, 100)))
print(right_half('क्षत्रिय') == right_half('fi' + '\xa0' * 12 + 'क्षत्रिय'))"#;
    assert_eq!(session.out(word), "True");
}

/// The names, sizes and boxes are those that poppler 22.12 and librsvg 2.54 give.
#[test]
fn the_commands_size_and_name_their_files_as_the_native_ones_do() {
    let session = start();
    session.out(
        "write_pdf('a.pdf', pages=10)
write_pdf('turned.pdf', page='/Rotate 270 /CropBox [20 10 120 60]')
write_svg('a.svg', '<rect x=\"10\" width=\"40\" height=\"20\"/>')",
    );
    let script = "mkdir out; cd out
pdftoppm -png -f 9 ../a.pdf a
pdftoppm -jpeg -r 72 -singlefile -f 2 ../a.pdf b
pdftoppm -gray -scale-to 400 -e -l 3 ../a.pdf c
pdftoppm -mono -scale-to-x 100 -scale-to-y -1 -l 1 ../a.pdf d
pdftoppm -r 72 -x 30 -y 70 -W 500 -H 20 -singlefile - <../a.pdf >e.ppm
pdftoppm -png -r 72 ../turned.pdf f
pdftoppm -png -r 72 -cropbox ../turned.pdf g
pdftoppm -png -scale-to-x 400 -scale-to-y -1 ../turned.pdf gg
rsvg-convert ../a.svg >h.png
rsvg-convert -w 400 -b white -o i.png <../a.svg
rsvg-convert -w 100 -h 100 -o j.png ../a.svg
rsvg-convert -w 100 -h 100 -a -o k.png ../a.svg
pdfinfo ../turned.pdf | grep ^Page";
    assert_eq!(
        session.speaking("bash").out(script),
        "Pages:           1\nPage size:       100 x 50 pts\nPage rot:        270"
    );
    assert_eq!(
        session.out("for path in sorted(Path('out').iterdir()): print(path.name, ink(str(path)))"),
        "a-09.png (417, 209) (0, 167, 83, 208)
a-10.png (417, 209) (0, 167, 83, 208)
b.jpg (200, 100) (0, 80, 40, 100)
c-02.pgm (400, 200) (0, 160, 80, 200)
d-01.pbm (100, 50) (0, 40, 20, 50)
e.ppm (170, 20) (0, 10, 10, 20)
f-1.png (100, 200) (80, 160, 100, 200)
g-1.png (50, 100) (40, 80, 50, 100)
gg-1.png (200, 400) (160, 320, 200, 400)
h.png (200, 100) (10, 0, 50, 20)
i.png (400, 200) (20, 0, 100, 40)
j.png (100, 100) (5, 0, 25, 20)
k.png (100, 50) (5, 0, 25, 10)"
    );
}

#[test]
fn pdfplumber_draws_pages_and_marks_them() {
    let session = start();
    let code = "import importlib.util, io, pdfplumber
write_pdf('a.pdf'); write_pdf('turned.pdf', page='/Rotate 90')
page = pdfplumber.open('a.pdf').pages[0]
turned = pdfplumber.open(io.BytesIO(Path('turned.pdf').read_bytes())).pages[0]
print(ink(page.to_image(resolution=144).original))
print(ink(page.crop((30, 70, 100, 100)).to_image().original))
print(ink(turned.to_image(width=50).original), turned.rects[0]['bottom'])
print(ink(page.to_image().draw_rect((100, 10, 120, 30), fill='blue', stroke_width=0).annotated))
print(importlib.util.find_spec('pypdfium2'))
page.to_image()";
    let reply = session.run(code).ok();
    assert_eq!(
        reply.text("stdout"),
        "(400, 200) (0, 160, 80, 200)
(70, 30) (0, 10, 10, 30)
(50, 100) (0, 0, 10, 20) 40.0
(200, 100) (0, 10, 121, 100)
None
"
    );
    assert_eq!(reply.images().len(), 1);
    let flawed = "write_pdf('b.pdf', b'/I Do'); _ = pdfplumber.open('b.pdf').pages[0].to_image()";
    session.run(flawed).ok().has("notice", "page 1 is not exact");
}

#[test]
fn pdf2image_gives_pages_and_tells_of_flaws() {
    let session = start();
    let code = "from pdf2image import convert_from_bytes, convert_from_path
write_pdf('a.pdf')
print([ink(page) for page in convert_from_path('a.pdf', dpi=144)])
print([page.size for page in convert_from_bytes(Path('a.pdf').read_bytes(), 72, fmt='jpeg')])";
    assert_eq!(
        session.run(code).ok().text("stdout"),
        "['(400, 200) (0, 160, 80, 200)']\n[(200, 100)]\n"
    );
    let flawed = "write_pdf('b.pdf', b'/I Do'); _ = convert_from_path('b.pdf')";
    session.run(flawed).ok().has("notice", "page 1 is not exact");
    session
        .run("convert_from_path('a.pdf', dpi=1e6)")
        .has("stderr", "OSError: cannot draw the PDF");
}
