//! Every path call on paths such as ``, `d/.` and `missing/..`, against what the native interpreter
//! answered on Linux and what it did to the tree.
//!
//! The calls are in `tests/fixtures/edge_paths/`, beside the recorded answers and the known
//! differences from them, each with its reason.
//!
//! To record again, set `CELLKEEP_RECORD_WITH` to the native interpreter and run that language's
//! test. It then runs as an unprivileged user, deep in a temporary folder that no path here leads
//! out of.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, project, succeed};

const NOBODY: u32 = 65534;

/// Each is tried from `outer/work`. None is absolute, and none climbs above `outer`.
const PATHS: &[u8] = b",.,./,.//,..,../,../work,f,f/,f/.,f/..,f/x,./f,d,d/,d/.,d/./,d/..,d//e/,\
    d/../f,d/e/..,empty,empty/,empty/.,empty/..,missing,missing/,missing/.,missing/..,missing/../f,\
    missing/../d,missing/x,missing/x/,to-f,to-f/,to-e,to-e/,to-e/.,to-e/..,to-e/../g,to-e/../f,\
    dangling,dangling/,dangling/..,loop,loop/..,caf\xe9,new\xff,nul\0,LONG,LONG/..";

enum Item {
    Folder,
    File,
    Link(&'static str),
}

const TREE: [(&[u8], Item); 17] = [
    (b"", Item::Folder),
    (b"source", Item::Folder),
    (b"source/s", Item::File),
    (b"outer", Item::Folder),
    (b"outer/beside", Item::File),
    (b"outer/work", Item::Folder),
    (b"outer/work/f", Item::File),
    (b"outer/work/caf\xe9", Item::File),
    (b"outer/work/d", Item::Folder),
    (b"outer/work/d/g", Item::File),
    (b"outer/work/d/e", Item::Folder),
    (b"outer/work/d/e/h", Item::File),
    (b"outer/work/empty", Item::Folder),
    (b"outer/work/to-f", Item::Link("f")),
    (b"outer/work/to-e", Item::Link("d/e")),
    (b"outer/work/dangling", Item::Link("absent")),
    (b"outer/work/loop", Item::Link("loop")),
];

#[test]
fn python_treats_edge_paths_as_native_python_does() {
    compare("python3", "py", "-c");
}

#[test]
fn javascript_treats_edge_paths_as_node_does() {
    compare("node", "js", "-e");
}

#[test]
fn ruby_treats_edge_paths_as_native_ruby_does() {
    succeed(&mut Home::new().command(&["setup", "ruby"]));
    compare("ruby", "rb", "-e");
}

fn compare(language: &str, extension: &str, code_flag: &str) {
    let script = project(&format!("tests/fixtures/edge_paths/calls.{extension}"));
    let recorded = script.with_extension(format!("{extension}.txt"));
    let known =
        fs::read_to_string(script.with_extension(format!("{extension}.known.txt"))).unwrap();
    let script = fs::read_to_string(script).unwrap();
    if let Some(native) = std::env::var_os("CELLKEEP_RECORD_WITH") {
        fs::write(&recorded, record(&native, code_flag, &script)).unwrap();
    }
    let home = Home::new();
    let session = home.serve(&[]).session(language);
    session.out(&script);
    let trees = Trees { on_host: home.contents(&session).join("workspace"), owner: None };
    let ours = trees.try_all("/workspace", |request| {
        let options = json!({"stdin": request.to_string(), "max_output_kb": 256});
        session.run_with("main()", options).verdict("OK").text("stdout").into()
    });
    let native = fs::read_to_string(recorded).unwrap();
    let (ours, mut native) = (by_case(&ours), by_case(&native));
    native.extend(by_case(&known));
    assert!(ours.keys().eq(native.keys()), "the calls or paths have changed: record them again");
    let differences: Vec<_> = ours
        .iter()
        .filter(|(case, outcome)| native[*case] != **outcome)
        .map(|(case, outcome)| format!("{case:?}\n  here:   {outcome}\n  native: {}", native[case]))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn record(native: &OsStr, code_flag: &str, script: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let deep = scratch.path().canonicalize().unwrap().join("a/b/c/d");
    fs::create_dir_all(&deep).unwrap();
    let owner = (deep.metadata().unwrap().uid() == 0).then_some(NOBODY);
    Trees { on_host: deep.clone(), owner }.try_all(deep.to_str().unwrap(), |request| {
        fs::write(deep.join("request"), request.to_string()).unwrap();
        let mut command = Command::new(native);
        command.args([code_flag, &format!("{script}\nmain()")]).env("LC_ALL", "C.UTF-8");
        command.stdin(fs::File::open(deep.join("request")).unwrap()).current_dir(&deep);
        if let Some(user) = owner {
            command.uid(user).gid(user);
        }
        succeed(&mut command)
    })
}

/// Reads a report, which has each call's name, and under it each outcome with its paths.
fn by_case(report: &str) -> BTreeMap<(&str, &str), &str> {
    let (mut cases, mut call) = (BTreeMap::new(), "");
    for line in report.lines() {
        match line.trim_start().split_once(" => ") {
            Some((paths, outcome)) => {
                cases.extend(paths.split(' ').map(|path| ((call, path), outcome)))
            }
            None => call = line,
        }
    }
    cases
}

/// A copy of [`TREE`] for each of [`PATHS`].
struct Trees {
    on_host: PathBuf,
    owner: Option<u32>,
}

impl Trees {
    /// `run` gives a request to the script's `main`, which sees the trees in the folder `seen_at`.
    fn try_all(&self, seen_at: &str, run: impl Fn(Value) -> String) -> String {
        let paths: Vec<&[u8]> = PATHS.split(|byte| *byte == b',').collect();
        let cases = paths.iter().enumerate().map(|(number, path)| {
            let long = path.strip_prefix(b"LONG").map(|rest| [&[b'n'; 256][..], rest].concat());
            (format!("{seen_at}/{number}/outer/work"), long.unwrap_or(path.to_vec()))
        });
        let cases: Vec<_> = cases.collect();
        let trees: Vec<_> =
            (0..paths.len()).map(|number| self.on_host.join(number.to_string())).collect();
        trees.iter().for_each(|tree| self.plant(tree));
        let untouched = survey(&trees[0]);

        let mut report = String::new();
        for call in run(Value::Null).lines() {
            let printed = run(json!({"call": call, "cases": cases}));
            assert_eq!(printed.lines().count(), paths.len(), "{call}: {printed}");
            let mut outcomes = BTreeMap::<String, Vec<String>>::new();
            for (number, answer) in printed.lines().enumerate() {
                let changes = changes(&untouched, &survey(&trees[number]));
                if !changes.is_empty() {
                    fs::remove_dir_all(&trees[number]).unwrap();
                    self.plant(&trees[number]);
                }
                let answer = answer.replace(&format!("{seen_at}/{number}"), "TREE");
                let outcome = answer.replace(&"n".repeat(256), "LONG") + &changes;
                outcomes
                    .entry(outcome)
                    .or_default()
                    .push(format!("'{}'", paths[number].escape_ascii()));
            }
            writeln!(report, "{call}").unwrap();
            for (outcome, paths) in outcomes {
                writeln!(report, "  {} => {outcome}", paths.join(" ")).unwrap();
            }
        }
        report
    }

    fn plant(&self, tree: &Path) {
        for (name, item) in TREE {
            let path = tree.join(OsStr::from_bytes(name));
            let set_mode = |mode| fs::set_permissions(&path, PermissionsExt::from_mode(mode));
            let contents =
                name[name.len().saturating_sub(1)..].escape_ascii().to_string().repeat(2);
            match item {
                Item::Folder => fs::create_dir(&path).and_then(|()| set_mode(0o755)),
                Item::File => fs::write(&path, contents).and_then(|()| set_mode(0o644)),
                Item::Link(target) => symlink(target, &path),
            }
            .unwrap();
            lchown(&path, self.owner, self.owner).unwrap();
        }
    }
}

/// What is at each path in a tree. The mode that the calls set is noted, since no umask gives it.
fn survey(tree: &Path) -> BTreeMap<String, String> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![tree.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let contents = if metadata.is_dir() {
                folders.push(path.clone());
                "/".into()
            } else if metadata.is_symlink() {
                format!("->{}", path.read_link().unwrap().display())
            } else {
                format!("={}", fs::read(&path).unwrap().escape_ascii())
            };
            let mode = if metadata.mode() & 0o777 == 0o750 { "(750)" } else { "" };
            let name = path.strip_prefix(tree).unwrap().as_os_str().as_bytes().escape_ascii();
            found.insert(name.to_string().replace("outer/work/", ""), contents + mode);
        }
    }
    found
}

fn changes(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> String {
    let gone = before.keys().filter(|name| !after.contains_key(*name));
    let new = after.iter().filter(|(name, now)| before.get(*name) != Some(*now));
    gone.map(|name| format!(" -{name}"))
        .chain(new.map(|(name, now)| format!(" +{name}{now}")))
        .collect()
}
