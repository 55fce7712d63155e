//! What cannot be as it is natively fails, or warns, with the cause.

use std::io::ErrorKind;
use std::net::TcpListener;

use super::{each_fails, python};

const ABSENT: &str = "not available in this sandbox";

#[test]
fn the_network_is_refused_before_anything_connects() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let session = python();
    session.out(&format!(
        "import asyncio, pandas, socket, urllib.request\nplace, port = '{address}', {}",
        address.port()
    ));
    for code in [
        "socket.socket().connect(('127.0.0.1', port))",
        "urllib.request.urlopen(f'http://{place}/')",
        "pandas.read_csv(f'https://{place}/a.csv')",
        "await asyncio.open_connection('127.0.0.1', port)",
    ] {
        session.run(code).has("stderr", ABSENT).has("stderr", "session_write_file");
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn processes_and_native_packages_say_what_to_do() {
    let session = python();
    session.out("import asyncio, locale, multiprocessing, os, queue");
    let cells = [
        "os.fork()",
        "multiprocessing.Process(target=print).start()",
        "multiprocessing.Queue()",
        "queue.Queue().get()",
        "import pyarrow",
        "import pandas as pd; pd.DataFrame().to_feather('a')",
        "pd.Period('2026-01-01 14:00').strftime('%k')",
        "pd.period_range('2026-01', periods=1, freq='M').strftime('%^b')",
        "import aiohttp",
        "import tkinter",
        "locale.setlocale(locale.LC_ALL, 'de_DE.UTF-8')",
    ];
    each_fails(&session, &cells.map(|code| (code, ABSENT)));
    each_fails(&session, &[("await asyncio.Event().wait()", "deadlock")]);
    assert!(!session.run("import nope").text("stderr").contains("site-packages"));
    session.out("locale.setlocale(locale.LC_ALL, locale.setlocale(locale.LC_ALL, ''))");
}

#[test]
fn asking_numpy_to_raise_warns_that_it_cannot() {
    let session = python();
    for code in
        ["import numpy as np\nwith np.errstate(all='raise'): pass", "np.seterr(over='raise')"]
    {
        session.run(code).ok().has("stderr", "cannot detect floating-point errors");
    }
    assert_eq!(session.run("with np.errstate(all='ignore'): pass").text("stderr"), "");
}

#[test]
fn an_index_past_32_bits_is_an_error_and_never_wraps() {
    let session = python();
    session.out("import numpy as np\na, far = np.arange(4), np.array([2**32 + 1])");
    each_fails(
        &session,
        &[
            ("a[far]", "IndexError: index out of range"),
            ("a.reshape(2, 2)[0, far] = 9", "IndexError"),
            ("np.add.at(a, far, 1)", "IndexError"),
            ("a.take(far)", "ValueError"),
            ("a.repeat(far)", "ValueError"),
        ],
    );
    assert_eq!(session.out("print(a, a[far - 2**32], a[np.array([[-1]])])"), "[0 1 2 3] [1] [[3]]");
}

#[test]
fn least_squares_in_float32_prints_nothing() {
    let code = "import numpy as np, scipy.linalg\nscipy.linalg.lstsq(np.eye(2, dtype='f4'), np.ones(2, 'f4'))[0]";
    let reply = python().run(code);
    assert_eq!(
        (reply.text("result"), reply.text("stderr")),
        ("array([1., 1.], dtype=float32)", "")
    );
}

#[test]
fn what_packages_expect_of_the_system_is_there() {
    let code = "import getpass, os\nfrom urllib.request import HTTPSHandler\n\
                print(getpass.getuser(), os.umask(0), os.getuid() == os.stat('.').st_uid, open(os.devnull).read())";
    assert_eq!(python().out(code), "user 18 True");
}
