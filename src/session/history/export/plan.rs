//! Decides, for a notebook and a script alike, how each cell can be run again.

use std::collections::{HashMap, HashSet};

use crate::kernel::Verdict;
use crate::packages::{InstalledPackages, Release};
use crate::session::history::{Fate, Origin, Past, PastCell};

pub(super) const PYTHON: &str = "python3";
pub(super) const BASH: &str = "bash";
/// A notice names no more cells than this.
const MOST_NAMED: usize = 12;
const EXITS: [&str; 3] = ["exit", "quit", "SystemExit"];
/// Words that come before the name of a file that is run, as in `%run` or `sys.executable`.
const RUNNERS: [&str; 9] =
    ["%run", "bash", "executable", "node", "python", "python3", "ruby", "sh", "source"];

pub(super) struct Plan<'a> {
    pub(super) past: &'a Past,
    /// The language of the notebook's kernel, or of the script.
    pub(super) language: &'a str,
    pub(super) cells: Vec<(&'a PastCell, Treatment)>,
    /// The installed Python packages, each with the number of the cell that it came after, or 0.
    pub(super) requirements: Vec<(u64, String)>,
    pub(super) notices: Vec<String>,
}

pub(super) enum Treatment {
    /// It is in the export's own language.
    Code,
    /// Python has bash run this, in the session's shell unless it is `alone`.
    Shell { command: String, alone: bool },
    /// It is shown, and not run.
    Text(Reason),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    Undone,
    Stopped,
    Unfinished,
    OtherLanguage,
    ScriptChanged,
    RunsExport,
    /// Only a script in a language other than Python cannot go on after a failure.
    Failed,
}

impl Reason {
    const ALL: [Self; 7] = [
        Self::Undone,
        Self::Stopped,
        Self::Unfinished,
        Self::OtherLanguage,
        Self::ScriptChanged,
        Self::RunsExport,
        Self::Failed,
    ];

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Undone => "rolled back or lost, though files written by then were kept",
            Self::Stopped => {
                "stopped by a limit or cancelled, and later cells may rely on the part that ran"
            }
            Self::Unfinished => "still running, or with no recorded end",
            Self::OtherLanguage => "in another language",
            Self::ScriptChanged => "a script that was edited and run again later",
            Self::RunsExport => "seemingly a run of this very file, which would never end",
            Self::Failed => "failed, and later cells may rely on the part that ran",
        }
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        past: &'a Past,
        packages: &InstalledPackages,
        language: &'a str,
        file: &str,
    ) -> Self {
        let scripts = past.cells.iter().filter_map(|cell| match &cell.start.origin {
            Origin::Script { path, .. } => Some((&**path, &*cell.start.code)),
            Origin::Cell { .. } => None,
        });
        let last_texts: HashMap<_, _> = scripts.collect();
        let cells = past.cells.iter().map(|cell| match runs_file(cell, file) {
            true => (cell, Treatment::Text(Reason::RunsExport)),
            false => (cell, treatment(cell, language, &last_texts)),
        });
        let requirement = |release: &Release| {
            let install = past.installs.iter().rfind(|(_, installed)| installed == release);
            let after = install.map_or(0, |(number, _)| *number);
            (after, format!("{}=={}", release.name, release.version))
        };
        let mut plan = Self {
            past,
            language,
            cells: cells.collect(),
            requirements: packages.python.iter().map(requirement).collect(),
            notices: past.describe_missing().into_iter().collect(),
        };
        plan.requirements.sort();
        for reason in Reason::ALL {
            plan.note_text(reason);
        }
        plan.note("Uses paths that only the sandbox has, such as /workspace", |cell, treatment| {
            let has_path = ["/workspace", "/packages/"].map(|path| cell.start.code.contains(path));
            has_path.contains(&true) && !matches!(treatment, Treatment::Text(_))
        });
        plan.note("Is not given the standard input that it had", |cell, treatment| {
            language != PYTHON
                && matches!(treatment, Treatment::Code)
                && !cell.start.stdin.is_empty()
        });
        if !packages.node.is_empty() {
            let pin = |release: &Release| format!("{}@{}", release.name, release.version);
            let pins: Vec<_> = packages.node.iter().map(pin).collect();
            plan.notices.push(format!("JavaScript needs: npm install {}", pins.join(" ")));
        }
        plan
    }

    /// Adds a notice that names the cells which are not run for `reason`.
    pub(super) fn note_text(&mut self, reason: Reason) {
        self.note(
            &format!("Not run again, since {}", reason.words()),
            |_, treatment| matches!(treatment, Treatment::Text(given) if *given == reason),
        );
    }

    /// Adds a notice that names the cells which `applies` picks, if there are any.
    pub(super) fn note(&mut self, what: &str, applies: impl Fn(&PastCell, &Treatment) -> bool) {
        let picked = self.cells.iter().filter(|(cell, treatment)| applies(cell, treatment));
        let numbers: Vec<_> = picked.map(|(cell, _)| cell.number.to_string()).collect();
        let (named, others) = numbers.split_at(numbers.len().min(MOST_NAMED));
        let cells = match (named, others.len()) {
            ([], _) => return,
            ([only], _) => format!("cell {only}"),
            (_, 0) => format!("cells {}", named.join(", ")),
            (_, more) => format!("cells {} and {more} more", named.join(", ")),
        };
        self.notices.push(format!("{what}: {cells}."));
    }

    /// The numbers of the cells that may have ended by an exit, which with status 0 leaves no trace.
    /// That includes those which call a function of such a cell.
    pub(super) fn exiting_cells(&self) -> HashSet<u64> {
        let (mut exits, mut numbers) = (HashSet::from(EXITS), HashSet::new());
        for (cell, _) in self.cells.iter().filter(|(_, how)| matches!(how, Treatment::Code)) {
            let code = &cell.start.code;
            let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            if words.clone().any(|word| exits.contains(word)) || code.contains("unittest.main(") {
                numbers.insert(cell.number);
                let pairs = words.clone().zip(words.skip(1));
                let defined = pairs.filter(|(first, _)| ["def", "function"].contains(first));
                exits.extend(defined.map(|(_, name)| name).filter(|name| !name.is_empty()));
            }
        }
        numbers
    }

    pub(super) fn uses_pandas(&self) -> bool {
        let imports = |code: &str| code.contains("import pandas") || code.contains("from pandas");
        let mut own = self.cells.iter().filter(|(_, how)| matches!(how, Treatment::Code));
        self.language == PYTHON && own.any(|(cell, _)| imports(&cell.start.code))
    }

    pub(super) fn uses_shell(&self) -> bool {
        self.cells.iter().any(|(_, treatment)| matches!(treatment, Treatment::Shell { .. }))
    }

    /// Whether the cell must be given its standard input, by `set_input`.
    pub(super) fn needs_input(&self, cell: &PastCell, treatment: &Treatment) -> bool {
        self.language == PYTHON
            && matches!(treatment, Treatment::Code)
            && !cell.start.stdin.is_empty()
    }

    pub(super) fn uses_input(&self) -> bool {
        self.cells.iter().any(|(cell, treatment)| self.needs_input(cell, treatment))
    }
}

pub(super) fn has_failed(cell: &PastCell) -> bool {
    cell.end.is_some_and(|end| end.exit_code != 0)
}

/// Whether it is that script, or names the file right after a way to run one.
fn runs_file(cell: &PastCell, file: &str) -> bool {
    if let Origin::Script { path, .. } = &cell.start.origin {
        return path == file;
    }
    let in_path = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
    cell.start.code.lines().filter(|line| !line.trim_start().starts_with('#')).any(|line| {
        line.match_indices(file).any(|(at, _)| {
            let before = line[..at].trim_end_matches("/workspace/").trim_end_matches("./");
            let words = before.split(|letter: char| !letter.is_alphanumeric() && letter != '%');
            // A single letter is an option.
            let runner = words.rev().find(|word| word.len() > 1);
            !before.ends_with(in_path)
                && !line[at + file.len()..].starts_with(in_path)
                && runner.map_or(line.starts_with("./"), |word| RUNNERS.contains(&word))
        })
    })
}

/// `last_texts` has the text that each script had when it last ran.
fn treatment(cell: &PastCell, language: &str, last_texts: &HashMap<&str, &str>) -> Treatment {
    let start = &cell.start;
    let is_stopped = |verdict| matches!(verdict, Verdict::OutOfTime | Verdict::OutOfMemory);
    let reason = match (cell.fate, cell.end, &start.origin) {
        (Fate::RolledBack | Fate::Lost, ..) => Reason::Undone,
        (_, None, _) => Reason::Unfinished,
        (_, Some(end), _) if end.cancelled || is_stopped(end.verdict) => Reason::Stopped,
        (.., Origin::Cell { .. }) if start.language == language => return Treatment::Code,
        (.., Origin::Script { path, .. }) if last_texts.get(&**path) != Some(&&*start.code) => {
            Reason::ScriptChanged
        }
        _ => match shell_command(cell).filter(|_| language == PYTHON) {
            Some(command) => {
                let alone = cell.is_script() || start.language != BASH;
                return Treatment::Shell { command, alone };
            }
            None => Reason::OtherLanguage,
        },
    };
    Treatment::Text(reason)
}

/// Absent for a cell whose variables no command could keep for the next.
fn shell_command(cell: &PastCell) -> Option<String> {
    let (language, code, stdin) = (&*cell.start.language, &cell.start.code, &cell.start.stdin);
    let program = match language {
        "jq" if stdin.is_empty() => "jq -n",
        "typescript" => "node",
        other => other,
    };
    let command = match (&cell.start.origin, language) {
        (Origin::Cell { .. }, BASH) => code.to_string(),
        // The blank keeps a program such as `-1` from being taken for an option.
        (Origin::Cell { .. }, "awk" | "jq") => format!("{program} {}", word(&format!(" {code}"))),
        (Origin::Cell { .. }, _) => return None,
        (Origin::Script { path, args }, _) => {
            let start = match language {
                "sqlite" => "sqlite3 -bail <",
                "jq" if !args.is_empty() => "jq -f",
                "awk" | "jq" => &format!("{program} -f"),
                _ => program,
            };
            let path = if path.starts_with('-') { &format!("./{path}") } else { path };
            let words: Vec<_> = [path].into_iter().chain(args).map(|text| word(text)).collect();
            format!("{start} {}", words.join(" "))
        }
    };
    Some(match stdin.is_empty() {
        true => command,
        false => format!("exec < <(printf %s {})\n{command}", word(stdin)),
    })
}

/// `text` as one word of bash.
fn word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-./".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
