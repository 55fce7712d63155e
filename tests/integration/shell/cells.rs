//! bash as a language: what lasts, and what the tools do with it.

use serde_json::json;

use crate::support::{Home, Server, Session, project};

const STATE: &str = "mkdir d; cd d; n=4; declare -A m=([k]=v); twice() { echo $(($1 * 2)); }
set -o pipefail; exec 5> log; echo one >&5";
const SHOW: &str = "twice $n; echo ${m[k]} $PWD; false | true; echo $?";
const SHOWN: &str = "8\nv /workspace/d\n1";

#[test]
fn the_shells_state_lasts_through_a_timeout_a_fork_and_a_restart() {
    let home = Home::new();
    let session = home.serve(&[]).session("bash");
    session.out(STATE);
    for endless in ["yes | python3 -c 'while 1: pass'", "while :; do :; done", "x=$(sleep 99)"] {
        let code = format!("kept=$((kept + 1)); {endless}; touch went-on");
        let reply = session.run_with(&code, json!({"timeout": 1})).verdict("TLE");
        assert_ne!(reply["session_state"], "rolled_back", "{}", *reply);
    }
    assert_eq!(session.out("echo $kept; ls"), "3\nlog");
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert_eq!(fork.out(SHOW), SHOWN);
    session.server.kill();
    let session = session.on(&home.serve(&[]));
    assert_eq!(session.out(SHOW), SHOWN);
    assert_eq!(session.out("echo two | cat >&5; cat log"), "one\ntwo");
}

#[test]
fn a_failure_or_an_exit_ends_the_cell_and_keeps_the_shell() {
    let session = Session::start("sh");
    assert_eq!(session.run("a=1; exit 3; a=2").verdict("RTE")["exit_code"], 3);
    session.run("if then").verdict("RTE").has("stderr", "syntax error");
    let absent = session.run("git status").verdict("RTE").has("stderr", "command not found");
    assert_eq!(absent.has("stderr", "python3")["exit_code"], 127);
    assert_eq!(session.out("echo $a"), "1");
}

#[test]
fn line_ends_from_another_system_are_named() {
    let session = Session::start("bash");
    session.run("echo a\r\n").has("stdout", "a\r\n").has("stderr", "carriage returns");
    for script in ["#!/bin/bash\r\nif :; then\r\n:\r\nfi\r\n", "#!/bin/bash\recho a\r"] {
        session.write("s.sh", script);
        session.run("bash s.sh").has("stderr", "lines of s.sh end in carriage returns");
    }
    assert_eq!(session.run("echo a\necho 'b\r'").text("stderr"), "");
}

#[test]
fn the_tools_take_bash() {
    let session = Session::start("bash");
    session.out("name=Ada; greet() { echo hi; }");
    let inspected = session.call("session_inspect", json!({})).ok();
    assert_eq!(inspected.each("variables", "name"), ["greet", "name"]);
    session.write("say.sh", "echo \"$# $1 [$name]\" | tee said.txt");
    let ran = session.call("session_run", json!({"entry_file": "say.sh", "args": ["a b"]})).ok();
    assert_eq!(ran.text("stdout"), "1 a b []\n");
    assert!(ran["artifacts_created"].to_string().contains("said.txt"), "{}", *ran);
    let piped = session.run_with("read first; sort", json!({"stdin": "z\nb\na\n"})).ok();
    assert_eq!(piped.text("stdout"), "a\nb\n");
}

#[test]
fn awk_and_jq_are_languages() {
    let server = Server::start(&[]);
    for (language, code, stdin) in
        [("awk", "{ sum += $2 } END { print sum }", "a 40\nb 2\n"), ("jq", "add", "[40, 2]")]
    {
        let reply = server.session(language).run_with(code, json!({"stdin": stdin})).ok();
        assert_eq!(reply.text("stdout"), "42\n");
    }
}

#[test]
fn every_listed_command_starts_and_refuses_an_option_that_it_lacks() {
    let session = Session::start("bash");
    let script = r#"for path in /usr/bin/*; do
        case ${path##*/} in ruby | yes) continue ;; esac
        said=$("$path" --zz-unknown 2>&1 < /dev/null); status=$?
        case $status:${path##*/} in
            0:true | 0:echo | 0:test | 0:printf | 0:expr) ;;
            0:* | 126:* | 13?:*) echo "$path gave $status: $said" ;;
        esac
    done; ls /usr/bin | wc -l"#;
    let count: usize =
        session.out(script).parse().unwrap_or_else(|_| panic!("{}", session.out(script)));
    assert!(count > 100, "{count}");
}

#[test]
fn processes_share_the_sessions_files_and_mounts() {
    let home = Home::new();
    std::fs::create_dir(home.path("data")).unwrap();
    std::fs::write(home.path("data/in.txt"), "b\na\n").unwrap();
    let mount = format!("{}:/data", home.path("data").display());
    let session = home.serve(&["--mount", &mount]).session("bash");
    session.out("{ echo first; sort /data/in.txt; echo last; } > out.txt");
    assert_eq!(session.read("out.txt"), b"first\na\nb\nlast\n");
    // The open file is replaced by one process while another reads it.
    let loop_ = "while read -r l; do sed -i 1d out.txt; echo $l; done < out.txt; wc -c < out.txt";
    assert_eq!(session.out(loop_), "first\na\nb\nlast\n0");
    session.run("cp out.txt /data/").verdict("RTE").has("stderr", "Read-only");
}

#[test]
fn a_chart_that_a_process_draws_comes_back_with_the_cell() {
    let code = "python -c 'import matplotlib.pyplot as p; p.plot([1, 2]); p.show()'";
    assert_eq!(Session::start("bash").run(code).ok().images().len(), 1);
}

#[test]
fn the_manual_names_every_command() {
    let manual = std::fs::read_to_string(project("docs/bash.md")).unwrap();
    let table = manual.split("\n## ").find(|part| part.starts_with("Commands")).unwrap();
    let cells = table.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let mut named: Vec<&str> = cells.flat_map(|(names, _)| names.split("`, `")).collect();
    named.sort_unstable();
    assert_eq!(Session::start("bash").out("ls /usr/bin"), named.join("\n"));
}
