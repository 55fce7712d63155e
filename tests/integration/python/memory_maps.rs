//! Maps that outlast a cell, or whose file changes. `programs/stdlib_mmap.py` has the rest.

use serde_json::json;

use crate::support::{Home, Session};

const MAP: &str = "import mmap, numpy as np
array = np.memmap('f', 'u1', 'w+', shape=4)
array[:] = list(b'abcd')";

#[test]
fn an_array_and_its_file_agree_between_cells_and_after_a_restart() {
    let home = Home::new();
    let first = home.serve(&[]).session("python");
    first.out(MAP);
    assert_eq!(first.read("f"), b"abcd");
    first.speaking("bash").out("printf X | dd of=f conv=notrunc status=none");
    assert_eq!(first.out("print(bytes(array))"), "b'Xbcd'");
    first.server.close();

    let second = first.on(&home.serve(&[]));
    second.run_with("array[3] = 89\nwhile True: pass", json!({"timeout": 1})).verdict("TLE");
    assert_eq!(second.read("f"), b"XbcY");
}

#[test]
fn a_program_saves_its_array_however_it_exits() {
    let session = Session::start("bash");
    for end in ["", "import os; os._exit(0)"] {
        session.write("map.py", format!("{MAP}\n{end}"));
        assert_eq!(session.out("rm -f f; python map.py; cat f"), "abcd");
    }
}

#[test]
fn a_write_that_cannot_reach_the_file_says_so() {
    let session = Session::start("python");
    session.out(MAP);
    let appending = "with open('f', 'a+b') as file: mmap.mmap(file.fileno(), 0)[0] = 1";
    session.run(appending).verdict("RTE").has("stderr", "opened to append");
    assert_eq!(session.read("f"), b"abcd");
    session.speaking("bash").out("truncate -s 1 f");
    session.run("array[3] = 1").has("notice", "no longer follows its file");
    session.run("array.flush()").verdict("RTE").has("stderr", "shorter than its map");
    session.run("array.base[3]").verdict("RTE").has("stderr", "shorter than its map");
}
