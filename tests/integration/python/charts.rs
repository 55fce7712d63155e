//! Figures and images in replies.

use super::python;

pub(super) fn size(png: &[u8]) -> (u32, u32) {
    let number = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    assert_eq!(&png[1..4], b"PNG");
    (number(16), number(20))
}

#[test]
fn each_figure_comes_back_once() {
    let session = python();
    session.out("import matplotlib, matplotlib.pyplot as plt\nfrom PIL import Image");
    for (code, images) in [
        ("plt.plot([1, 2])", 1),
        ("1", 0),
        ("matplotlib.use('Agg')\nfor n in range(2): plt.plot([n]); plt.show()", 2),
        ("figure, axes = plt.subplots()\nfigure", 1),
        ("axes.plot([1]); figure", 1),
        ("plt.subplots()[0].show()", 1),
        ("plt.plot([1]); plt.savefig('kept.png'); plt.close()", 0),
        ("plt.figure();", 0),
        ("Image.new('CMYK', (3, 2))", 1),
        ("for mode in 'F', 'P', 'I;16': display(Image.new(mode, (1, 1)))", 3),
    ] {
        let reply = session.run(code).ok();
        assert_eq!((reply.images().len(), reply.text("stderr")), (images, ""), "{code}");
    }
    assert_eq!(session.run("plt.plot([1]); 1 / 0").verdict("RTE").images().len(), 1);
    let many = session.run("for n in range(11): plt.figure(figsize=(1, 1)).text(0, 0, n)");
    assert_eq!(many.has("notice", "3").images().len(), 8);
}

#[test]
fn a_large_picture_is_shrunk_to_fit() {
    let session = python();
    session.out("import os, matplotlib.pyplot as plt\nfrom PIL import Image");
    assert_eq!(size(&session.run("Image.new('L', (8000, 400))").images()[0]), (2000, 100));
    assert!(size(&session.run("plt.subplots(figsize=(90, 9), dpi=300)").images()[0]).0 <= 2000);
    let noise = session.run("Image.frombytes('RGB', (1500, 1500), os.urandom(3 * 1500**2))");
    assert!(noise.images()[0].len() <= 3 << 20);
}
