//! Compressed TIFF, JPEG 2000 and the pictures of scanned PDFs, whose codecs are the toolbox's.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{NATIVE_PYTHON, each_fails, installed, python};
use crate::support::{Home, Session, project, succeed};

const FOLDER: &str = "tests/python/pictures";

fn copy_in(session: &Session, from: &Path, to: &str) {
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        if let (true, Some(name)) = (path.is_file(), path.file_name()) {
            session.write(&format!("{to}/{}", name.display()), fs::read(&path).unwrap());
        }
    }
}

fn with_checks() -> Session {
    let session = python();
    copy_in(&session, &project(FOLDER), ".");
    copy_in(&session, &project(FOLDER).join("data"), "data");
    session.out("import exchange\nfrom checks import *");
    session
}

fn native(action: &str, folder: &Path) -> String {
    let pillow = installed("native-pillow", &["pillow==13.0.0"]);
    let mut python = Command::new(NATIVE_PYTHON);
    python.arg("-B").arg(project(FOLDER).join("exchange.py")).arg(action).arg(folder);
    succeed(python.env("PYTHONPATH", pillow)).trim().replace('\r', "")
}

#[test]
fn pictures_are_read_and_written_as_by_native_pillow() {
    let (session, home) = (with_checks(), Home::new());
    let (theirs, ours) = (home.path("theirs"), home.path("ours"));
    native("save", &theirs);
    let expected = native("describe", &theirs);
    assert!(expected.lines().count() > 80, "{expected}");

    copy_in(&session, &theirs, "theirs");
    assert_eq!(session.out("exchange.describe('theirs')"), expected);

    fs::create_dir(&ours).unwrap();
    for name in
        session.out("import os; exchange.save('ours'); print(*os.listdir('ours'))").split(' ')
    {
        fs::write(ours.join(name), session.read(&format!("ours/{name}"))).unwrap();
    }
    assert_eq!(native("describe", &ours), expected);

    let lossy = |lines: &str| {
        Vec::from_iter(lines.lines().filter(|line| line.starts_with("lossy")).map(String::from))
    };
    let expected = lossy(&native("describe", &project(FOLDER).join("data")));
    assert_eq!(expected.len(), 2);
    assert_eq!(lossy(&session.out("exchange.describe('data')")), expected);
}

#[test]
fn tiffs_of_other_programs_are_read_and_saved_again() {
    let session = with_checks();
    session.out("layouts_give_the_pictures_that_they_hold()");
    session.out("a_tiff_saved_again_keeps_its_pixels_and_tags()");
    session.out("a_chart_is_saved_as_a_compressed_tiff()");
}

#[test]
fn pictures_go_into_pdfs_and_come_out() {
    let session = with_checks();
    session.out("pictures_are_saved_as_pdfs()");
    session.out("a_jpeg_keeps_its_quality_on_the_way_out_of_a_pdf()");
    session.run("scans_come_out_of_pdfs()").verdict("OK").has("stderr", "it is truncated");
}

#[test]
fn what_is_absent_says_so() {
    let session = with_checks();
    session.out("features_tell_what_works()\nimport matplotlib.pyplot as plt");
    each_fails(
        &session,
        &[
            (r"opened(b'\0\0\0\x18ftypheic' + bytes(99))", "HEIC, which is not available"),
            (r"opened(b'\0\0\0\x18ftypavif' + bytes(99))", "AVIF, which is not available"),
            ("import pillow_heif", "Nothing here reads HEIC"),
            ("SCAN.save(Path('a.HEIC'))", "HEIC is not available"),
            ("saved(SCAN, 'avif')", "AVIF is not available"),
            ("plt.savefig('a.avif')", "AVIF is not available"),
            ("saved(picture('L'), compression='group4')", "only for pictures of mode '1'"),
            ("saved(picture('RGB'), compression='webp')", "compression, webp, is not available"),
            ("saved(picture('L'), 'JPEG2000', plt=True)", "option plt is not available"),
        ],
    );
}

#[test]
fn a_damaged_picture_is_an_exception() {
    let session = with_checks();
    session.out("a_file_that_is_cut_short_never_gives_other_pixels()");
    let limits = json!({"max_memory_mb": 300, "timeout": 170});
    session.run_with("damage_is_an_exception()", limits).verdict("OK");
}

#[test]
fn a_picture_that_would_not_fit_is_refused_by_the_memory_limit() {
    let session = with_checks();
    session.out(
        "wavelets = bytearray(saved(picture('RGB'), 'JPEG2000', no_jp2=True))\n\
         wavelets[8:16] = wavelets[24:32] = struct.pack('>II', 5000, 5000)\n\
         tile = lambda side: struct.pack('<HHIIHHII', 322, 3, 1, side[0], 323, 3, 1, side[1])\n\
         tiles = Path('data/F-deflate-predicted-tiles.tif').read_bytes()\n\
         tiles = tiles.replace(tile((16, 32)), tile((65535, 65535)))",
    );
    let reply = session.run_with("opened(wavelets)", json!({"max_memory_mb": 300}));
    reply.has("stderr", "MemoryError: cannot decode JPEG 2000").has("session_state", "kept");
    each_fails(&session, &[("opened(tiles)", "blocks cannot be 65535 by 65535")]);
}
