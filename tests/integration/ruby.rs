//! Ruby, the optional runtime.

use std::sync::Once;

use serde_json::json;

use crate::support::{Home, Server, Session, project, succeed};

fn set_up() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(succeed(&mut Home::new().command(&["setup", "ruby"]))));
}

pub fn start() -> Session {
    set_up();
    Session::start("ruby")
}

#[track_caller]
fn value(session: &Session, code: &str) -> String {
    session.run(code).ok().text("result").into()
}

#[test]
fn before_its_setup_the_refusal_names_the_command() {
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    // With no client to be found, the server's own setup of the other languages fetches nothing.
    command.env("CELLKEEP_RUNTIMES", home.path("none")).env("PATH", home.path("none"));
    Server::spawn(&mut command)
        .session("ruby")
        .run("1")
        .refused("runtime_unavailable", "cellkeep setup ruby");
}

#[test]
fn state_is_kept_and_the_last_expression_is_inspected() {
    let session = start();
    session.out("total = 2\ndef twice(n) = n * 2\nPoint = Struct.new(:x)");
    assert_eq!(
        value(&session, "[twice(total), 'é\0', {a: Point.new(1)}]"),
        r#"[4, "é\u0000", {a: #<struct Point x=1>}]"#
    );
    assert_eq!(value(&session, "_.first"), "4");
    assert!(value(&session, "BasicObject.new").starts_with("#<BasicObject:"));
    assert_eq!(value(&session, r#"Class.new { def inspect = "a\xff" }.new"#), "a\u{fffd}");
    let vast = session.run("'a' * 5_000_000 + '>'").verdict("OLE").has("result", "a>");
    assert_eq!(vast["result_bytes"], 5_000_003);
    for silent in ["puts 1", "total = 3;", "", "return\nraise"] {
        assert!(session.run(silent).ok().get("result").is_none());
    }
}

#[test]
fn an_error_shows_the_users_lines_and_none_of_the_drivers() {
    let session = start();
    session.out(
        "def check(row)\n  Integer(row)\nrescue ArgumentError\n  raise KeyError, 'bad row'\nend",
    );
    let failed = session.run("kept = 1\ncheck('x')").verdict("RTE");
    let trace = ": bad row (KeyError)\n\t    raise KeyError, 'bad row'\n\
                 \tfrom <cell 2>:2:in '<main>'\n\t    check('x')\n";
    let stderr = failed.text("stderr");
    assert!(stderr.contains(trace) && stderr.starts_with("<cell 1>:4:"), "{stderr}");
    assert!(
        stderr.contains("(ArgumentError)")
            && !stderr.contains("cellkeep")
            && !stderr.contains("eval"),
        "{stderr}"
    );
    assert_eq!((&failed["exit_code"], &*value(&session, "kept")), (&json!(1), "1"));
    session.run("1 +* 2").verdict("RTE").has("stderr", "(SyntaxError)");
    session.run("[1].frist").verdict("RTE").has("stderr", "Did you mean?  first");
    session.run("raise Class.new(StandardError) { def message = raise('again') }").verdict("RTE");
}

#[test]
fn the_users_own_methods_do_not_break_the_driver() {
    let session = start();
    session.out("%i[load raise format eval open puts require trap].each { Object.define_method(it) { |*| :mine } }");
    session.run("1 / 0").verdict("RTE").has("stderr", "divided by 0");
    assert_eq!(value(&session, "load"), ":mine");
}

#[test]
fn each_call_has_its_own_streams_and_exit() {
    let session = start();
    let fed = |code, stdin| session.run_with(code, json!({"stdin": stdin})).ok();
    fed("gets", "a\nunread\n").has("result", r#""a\n""#);
    fed("[gets, $., STDIN.read]", "b\nc").has("result", r#"["b\n", 1, "c"]"#);
    assert_eq!(value(&session, "[gets]"), "[nil]");
    session.out("[$stdin, $stdout, $stderr].each(&:close);");
    fed("print gets; warn 'w'", "d").has("stdout", "d").has("stderr", "w\n");

    let exited =
        session.run("kept = 5; at_exit { print 'last' }; print 'first '; exit 3").verdict("RTE");
    assert_eq!(
        (&exited["exit_code"], exited.text("stdout"), exited.text("stderr")),
        (&json!(3), "first last", "")
    );
    session.run("exit").verdict("OK");
    session.run("abort 'why'").verdict("RTE").has("stderr", "why");
    assert_eq!(session.out("print kept"), "5");
}

#[test]
fn a_timeout_keeps_variables_unless_the_cell_ignores_it() {
    let session = start();
    let hurried = |code: &str| session.run_with(code, json!({"timeout": 0.5})).verdict("TLE");
    for (number, stall) in
        ["loop {}", "nil while true", "sleep", "Enumerator.new { loop {} }.next"].iter().enumerate()
    {
        hurried(&format!("print 'so far'; n = {number}; {stall}"))
            .has("session_state", "kept")
            .has("stdout", "so far");
        assert_eq!(value(&session, "n"), number.to_string());
    }
    hurried("n = 9; begin; loop {}; rescue Interrupt; retry; end")
        .has("session_state", "rolled_back");
    assert_eq!(value(&session, "n"), "3");
}

#[test]
fn running_out_of_memory_or_stack_is_an_exception() {
    let session = start();
    session
        .run_with("kept = []; loop { kept << 'x' * 10_000_000 }", json!({"max_memory_mb": 450}))
        .verdict("MLE");
    for endless in ["def a = a; a", "def b = [1].each { b }; b"] {
        session.run(endless).verdict("RTE").has("stderr", "levels...").has("session_state", "kept");
    }
    assert_eq!(value(&session, "kept.empty?"), "false");
}

#[test]
fn deep_recursion_through_blocks_survives_collections_exceptions_and_fibers() {
    let session = start();
    session.out("def dive(n, &leaf) = n.zero? ? leaf.call : [n.to_s].map { |own| dive(n - 1, &leaf) + own.to_i }.first");
    for leaf in [
        "GC.start; 0",
        "Integer('x') rescue 0",
        "[[0]].inspect; 0",
        "[0].each.next",
        "catch(:a) { [0].each { throw :a, it } }",
    ] {
        assert_eq!(value(&session, &format!("dive(1000) {{ {leaf} }}")), "500500", "{leaf}");
    }
    assert_eq!(value(&session, "catch(:out) { dive(1000) { throw :out, 7 } }"), "7");
    assert_eq!(value(&session, "a = []; 300.times { a = [a] }; a.inspect.size"), "602");
    // Stacks that were set aside on the heap are freed again.
    let churn = || {
        session.run("300.times { dive(500) { catch(:a) { 0 } } }").ok()["peak_memory_kb"]
            .as_u64()
            .unwrap()
    };
    let first = churn();
    assert!(churn() < first + (8 << 10));
}

#[test]
fn a_collection_spares_what_a_suspended_fiber_is_building() {
    let session = start();
    session.out("def dive(n, out) = n.zero? ? (out << 0; 0) : [n.to_s].map { dive(n - 1, out) + it.to_i }.first\ndef churn = (GC.start; (1..9999).map { [it] })");
    for (depth, sum) in [(2, "3"), (150, "11325")] {
        let inner = format!(
            "e = Enumerator.new {{ |out| out << dive({depth}, out) }}; e.next; churn; e.next"
        );
        assert_eq!(value(&session, &inner), sum);
        let outer =
            format!("dive({depth}, Class.new {{ def <<(_) = Fiber.new {{ churn }}.resume }}.new)");
        assert_eq!(value(&session, &outer), sum);
    }
}

#[test]
fn a_restart_or_a_fork_is_an_exact_copy_and_a_new_session_is_reseeded() {
    set_up();
    let home = Home::new();
    let session = home.serve(&[]).session("ruby");
    session.out("counter = Fiber.new { (1..).each { Fiber.yield it } }; counter.resume\nlog = File.open('log', 'w'); log.sync = true; log << 'a'");
    let draw = "[rand(2**64), (1..99).to_a.shuffle]";
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert_eq!(value(&session, draw), value(&fork, draw));
    assert_ne!(
        value(&session.server.session("ruby"), draw),
        value(&session.server.session("ruby"), draw)
    );
    session.server.close();
    let resumed = session.on(&home.serve(&[]));
    assert_eq!(value(&resumed, "log << 'b'; [counter.resume, File.read('log')]"), r#"[2, "ab"]"#);
}

#[test]
fn a_file_runs_as_the_main_program() {
    let session = start();
    session.out("cell_only = 1");
    session.write("lib/sum.rb", "def sum(words) = words.sum { Integer(it) }");
    let main = "require_relative 'lib/sum'\nFile.open('out', 'w').write('unflushed')\n\
                p sum(ARGV), DATA.read, defined?(cell_only) if __FILE__ == $0\n__END__\ndata";
    session.write("main.rb", main);
    let run = |args| session.call("session_run", json!({"entry_file": "main.rb", "args": args}));
    assert_eq!(run(["1", "2"]).ok().text("stdout"), "3\n\"data\"\nnil\n");
    assert_eq!(session.read("out"), b"unflushed");
    let failed = run(["1", "x"])
        .verdict("RTE")
        .has("stderr", "/workspace/lib/sum.rb:1")
        .has("stderr", "p sum(ARGV)");
    assert!(!failed.text("stderr").contains("Kernel.load"), "{}", *failed);
}

#[test]
fn inspecting_calls_none_of_the_users_methods() {
    let session = start();
    session.out("class Noisy; def inspect = ($calls += 1).to_s; end\n$calls = 0; rows = [Noisy.new, 2]; name = 'a'; LIMITS = {low: 1};");
    let listed = session.call("session_inspect", json!({})).ok();
    assert_eq!(listed.each("variables", "name"), ["name", "rows", "$calls", "LIMITS", "Noisy"]);
    assert_eq!(listed.each("variables", "type"), ["String", "Array", "Integer", "Hash", "Class"]);
    assert_eq!(
        listed.each("variables", "summary"),
        ["\"a\"", "2 items: #<Noisy>, 2", "0", "1 key: :low", "Noisy"]
    );
    assert_eq!(value(&session, "$calls"), "0");
}

#[test]
fn every_library_that_is_listed_loads() {
    let session = start();
    let languages = session.server.call("list_languages", json!({}));
    let ruby =
        languages["result"].as_array().unwrap().iter().find(|row| row["name"] == "ruby").unwrap();
    assert_eq!(
        session.out(&format!("{}.each {{ require it }}; print RUBY_VERSION", ruby["packages"])),
        ruby["version"]
    );
    session.write("in.csv", "n,word\n3000000000,\"a,é\"\n");
    assert_eq!(
        value(&session, "CSV.table('in.csv').first.to_h"),
        r#"{n: 3000000000, word: "a,é"}"#
    );
    let tests = "require 'minitest/autorun'\nclass T < Minitest::Test; def test_a = assert(true); def test_b = flunk; end";
    session.run(tests).verdict("RTE").has("stdout", "2 runs, 2 assertions, 1 failures");
}

#[test]
fn what_cannot_work_says_so() {
    let session = start();
    for process in [
        "fork {}",
        "IO.popen('ruby', 'r+')",
        "system('ruby', '-v', out: File.new('log', 'w'))",
        "require 'open3'; Open3.popen3('ruby')",
    ] {
        session.run(process).verdict("RTE").has("stderr", "NotImplementedError");
    }
    for (code, advice) in [
        ("Thread.new {}", "Threads are not available"),
        ("require 'timeout'; Timeout.timeout(1) {}", "Timeout needs one"),
        ("require 'net/http'", "network is not available"),
        ("require 'rails'", "gems cannot be installed"),
    ] {
        session.run(code).verdict("RTE").has("notice", advice);
    }
}

#[test]
fn a_cell_starts_programs_and_keeps_its_variables_through_a_timeout() {
    let session = start();
    let code = "kept = `node -p 40+2`; [kept, system('ruby', '-e', 'exit 3'), $?.exitstatus]";
    assert_eq!(value(&session, code), r#"["42\n", false, 3]"#);
    for waiting in [
        "system('ruby', '-e', 'sleep')",
        "`ruby -e sleep`",
        "trap('USR1') {}; `ruby -e sleep`",
        "loop {}",
    ] {
        session.run_with(waiting, json!({"timeout": 1})).verdict("TLE");
        assert_eq!(value(&session, "kept"), r#""42\n""#);
    }
}

#[test]
fn the_driver_compiles_without_warnings() {
    let session = start();
    for file in std::fs::read_dir(project("runtimes/ruby/driver")).unwrap() {
        let source = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let compile = "$VERBOSE = true; RubyVM::InstructionSequence.compile(STDIN.read);";
        assert_eq!(session.run_with(compile, json!({"stdin": source})).ok().text("stderr"), "");
    }
}

#[test]
fn local_time_follows_tz() {
    let session = start();
    for (zone, code, expected) in [
        ("Asia/Kolkata", "Time.at(0)", "1970-01-01 05:30:00 +0530 IST false"),
        (
            "America/New_York",
            "Time.utc(2024, 7, 1).localtime",
            "2024-06-30 20:00:00 -0400 EDT true",
        ),
        ("America/New_York", "Time.new(2024, 1, 15, 9)", "2024-01-15 09:00:00 -0500 EST false"),
        (
            "America/New_York",
            "Time.local(2024, 3, 10, 2, 30)",
            "2024-03-10 03:30:00 -0400 EDT true",
        ),
        ("America/New_York", "Time.at(1730611800)", "2024-11-03 01:30:00 -0400 EDT true"),
        ("America/New_York", "Time.at(1730615400)", "2024-11-03 01:30:00 -0500 EST false"),
        ("Europe/Paris", "Time.local(20000, 7, 1)", "20000-07-01 00:00:00 +0200 CEST true"),
        ("JST-9", "Time.at(0)", "1970-01-01 09:00:00 +0900 JST false"),
    ] {
        let shown = format!("ENV['TZ'] = '{zone}'; t = {code}; puts [t, t.zone, t.dst?].join(' ')");
        assert_eq!(session.out(&shown), expected, "{zone}: {code}");
    }
    session.run("ENV['TZ'] = 'Mars/Olympus'; Time.now.hour").has("notice", "not a known time zone");
    assert_eq!(session.out("ENV.delete('TZ'); puts Time.at(0)"), "1970-01-01 00:00:00 +0000");
}

#[test]
fn processor_time_leaves_out_sleep() {
    let code = "used = -> { Process.times.utime }
        before = used.(); sleep 0.5; slept = used.()
        nil until used.() > slept
        p slept - before < 0.4, before < 100";
    assert_eq!(start().out(code), "true\ntrue");
}
