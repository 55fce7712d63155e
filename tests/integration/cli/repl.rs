use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use super::{Ended, feed, spawn, stored};
use crate::support::Home;

const SCRIPT: &str = "\
def double(n):
    twice = 2 * n

# A comment at the margin.
    return twice
if double(1) == 3:
    print('wrong')

else:
    print('''two

lines''')
name = input()
Ada
name
%language js
const doubled = [1, 2]
  .map((n) => n * 2)
function total() {

  return doubled[0] + doubled[1]
}
total()
%language sql
select 1,
  2;
%language python
for n in (20, 21):
    print(double(n))";

#[test]
fn piped_input_is_read_as_a_source_file_is() {
    let home = Home::new();
    for script in
        [SCRIPT.into(), format!("\u{feff}{}", SCRIPT.replace('\n', "\r\n").replace("Ada\r", "Ada"))]
    {
        feed(&home, &["repl"], script).gave(0, "two\n\nlines\n'Ada'\n6\n1|2\n40\n42\n");
    }
}

#[test]
fn a_failure_shows_in_the_status_and_the_session_stays() {
    let home = Home::new();
    feed(&home, &["repl"], "%help\n");
    assert_eq!(stored(&home).len(), 0);
    let first =
        feed(&home, &["repl", "-l", "js"], "let n = 6\nmissing\n%bogus\nn\n").gave(1, "6\n");
    let id = first.stderr.split_whitespace().last().unwrap().to_owned();
    first.said("ReferenceError").said("\"%bogus\" is not a command");
    feed(&home, &["repl", "--session", &id], "n * 7\nexit\nn\n").gave(0, "42\n");
    feed(&home, &["repl", "--session", &id], "[n,").gave(1, "").said("SyntaxError");
}

#[test]
fn a_program_gets_each_answer_before_it_sends_more() {
    let home = Home::new();
    let mut child = spawn(&mut home.command(&["repl"]));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (entry, answer) in [("6 * 7\n", "42"), ("if True:\n    print('yes')\n\n", "yes")] {
        child.stdin.as_ref().unwrap().write_all(entry.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), answer);
    }
    Ended::of(child).gave(0, "");
}

#[test]
fn a_person_sees_the_variables_and_files_of_a_running_conversation() {
    let home = Home::new();
    let chat = home.serve(&[]).with_meta(json!({"threadId": "one"}));
    let agent =
        |code: &str| chat.call("execute_code", json!({"language": "python3", "code": code})).ok();
    agent(
        "import pandas as pd; sales = pd.DataFrame({'units': [3, 4]}); sales.to_csv('sales.csv')",
    );
    let conversation =
        chat.call("get_ai_session_status", json!({})).text("ai_session_id").to_owned();

    let seen = feed(
        &home,
        &["repl", "--session", &conversation],
        "%vars\n%files\ntotal = int(sales.units.sum())\nsales.plot();\n",
    );
    assert_eq!(seen.status, 0, "{seen:?}");
    let mut lines = seen.stdout.lines().skip_while(|line| !line.contains("DataFrame"));
    assert!(
        lines.next().is_some_and(|line| line.contains("sales") && line.contains("units")),
        "{seen:?}"
    );
    let folder = std::path::Path::new(lines.next().unwrap());
    assert!(lines.next().unwrap().starts_with("sales.csv") && folder.join("sales.csv").is_file());
    assert!(folder.join("figure-1.png").is_file());
    seen.said("figure-1.png");
    agent("total").has("result", "7");
}

#[test]
fn listing_the_variables_tells_of_a_cell_that_was_lost() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("x = 1");
    let cut = "x = 2; open('began', 'w').close()\nwhile True: pass";
    let _running = session.begin(cut, json!({"timeout": 600}));
    crate::support::eventually(|| home.contents(&session).join("workspace/began").exists());
    session.server.kill();
    feed(&home, &["repl", "--session", &session.id], "%vars\n").said("never saved");
}

#[test]
fn python_takes_magics_and_shell_commands() {
    let script = "%%writefile a.txt\nit's (\n\n%vars\n\n\nlines = !cat a.txt\nlines\n\
        for n in (1, 2):\n    !echo {n}:\n%env A=b \\\nc\n%bogus\n%language\n";
    let printed = "Writing a.txt\n[\"it's (\", '', '%vars']\n1:\n2:\nenv: A=b  c\n";
    feed(&Home::new(), &["repl"], script)
        .gave(1, printed)
        .said("The magic %bogus is not available")
        .said("\"%language\" is not a command");
}

#[test]
fn the_shell_takes_entries_of_several_lines() {
    let script = "for n in 1 2\ndo\n\n  echo $n\ndone |\n  tac\ncat <<E\nit's\nE\nx=7\necho $x\n";
    feed(&Home::new(), &["repl", "-l", "bash"], script).gave(0, "2\n1\nit's\n7\n");
}
