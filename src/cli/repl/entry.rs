//! Whether what has been entered is ready to run. This is judged from its outline, on the host,
//! since a stored session's driver may be older than the prompt. Mistakes count as ready.

use super::skeleton::{self, Syntax, is_in_word, skeleton};
use super::{ipython, shell};
use crate::language::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    /// It needs more.
    Open,
    /// It could run, but ends in an indented block that may go on.
    Block,
    Whole,
}

struct Grammar {
    syntax: Syntax,
    judge: fn(&str) -> Entry,
    /// What begins a line that belongs to the statement before it.
    sequels: &'static [&'static str],
}

fn grammar(language: &Language) -> Grammar {
    let (syntax, judge, sequels): (_, fn(&str) -> Entry, &[&str]) = match language.name {
        "node" | "typescript" => (
            skeleton::JAVASCRIPT,
            javascript,
            &["else", "catch", "finally", ".", "?", ":", "&&", "||", "|", "+ ", "- ", "* ", "{"],
        ),
        "ruby" => (skeleton::RUBY, ruby, &[".", "&."]),
        // Their strings and comments are near enough to Python's. The shell has a judge of its own.
        "awk" | "jq" | "bash" => (skeleton::PYTHON, |_| Entry::Whole, &[]),
        "sqlite" => (skeleton::SQL, sql, &[]),
        _ => (skeleton::PYTHON, python, &["elif", "else", "except", "finally"]),
    };
    Grammar { syntax, judge, sequels }
}

impl Entry {
    pub(super) fn of(language: &Language, text: &str) -> Self {
        let is_command =
            text.starts_with('%') || (text.starts_with('.') && language.name == "sqlite");
        let has_own_percent = ["python3", "ruby"].contains(&language.name);
        if (is_command && !has_own_percent) || ["exit", "quit"].contains(&text.trim()) {
            return Self::Whole;
        }
        if language.name == "python3" && text.starts_with("%%") {
            return Self::open_if(ipython::cell_magic_is_open(text));
        }
        if language.name == "bash" {
            return Self::open_if(shell::is_open(text));
        }
        let Grammar { syntax, judge, .. } = grammar(language);
        let text = match language.name {
            "python3" => ipython::without_commands(text),
            "ruby" => without_here_documents(text),
            _ => Some(text.into()),
        };
        text.and_then(|text| skeleton(&syntax, &text))
            .map_or(Self::Open, |bones| judge(bones.trim_end()))
    }

    fn open_if(is_open: bool) -> Self {
        if is_open { Self::Open } else { Self::Whole }
    }
}

pub(super) fn is_blank(language: &Language, line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with(grammar(language).syntax.comment)
}

/// Whether `line` belongs to the entry before it, which could have run without.
pub(super) fn carries_on(language: &Language, entry: Entry, line: &str) -> bool {
    let begins = |sequel: &&str| {
        line.trim_start()
            .strip_prefix(sequel)
            .is_some_and(|rest| !(sequel.ends_with(is_in_word) && rest.starts_with(is_in_word)))
    };
    let is_command = [".exit", ".quit"].contains(&line.trim());
    (entry == Entry::Block && line.starts_with([' ', '\t']))
        || (!is_command && grammar(language).sequels.iter().any(begins))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

fn ends_in_operator(bones: &str) -> bool {
    let is_whole = ["++", "--"].iter().any(|step| bones.ends_with(step));
    !is_whole
        && (bones.ends_with(['+', '-', '*', '/', '%', '=', ',', '.', '&', '|', '\\'])
            || [" ?", " :", "=>"].iter().any(|end| bones.ends_with(end)))
}

fn python(bones: &str) -> Entry {
    let joined = bones.replace("\\\r\n", "").replace("\\\n", "");
    let (before, last) = joined.rsplit_once('\n').unwrap_or(("", &joined));
    if last.ends_with([':', '\\']) || last.trim_start().starts_with('@') {
        Entry::Open
    } else if last.starts_with([' ', '\t']) && !before.trim().is_empty() {
        Entry::Block
    } else {
        Entry::Whole
    }
}

fn javascript(bones: &str) -> Entry {
    let last = bones.rsplit(['\n', ';']).next().unwrap_or_default().replace(' ', "");
    let heading = last.trim_start_matches("()").trim();
    Entry::open_if(
        ends_in_operator(bones)
            || ["if()", "elseif()", "for()", "else", "try", "do"].contains(&heading),
    )
}

fn sql(bones: &str) -> Entry {
    let bones = bones.to_lowercase();
    // The body of a trigger has semicolons of its own.
    let mut in_trigger = false;
    for statement in bones.split(';') {
        let first: Vec<_> = words(statement).take(3).collect();
        in_trigger = if in_trigger {
            first != ["end"]
        } else {
            first.first() == Some(&"create") && first.contains(&"trigger")
        };
    }
    Entry::open_if(in_trigger || !(bones.is_empty() || bones.ends_with(';')))
}

fn ruby(bones: &str) -> Entry {
    let mut depth = 0;
    for statement in bones.split(['\n', ';']) {
        let (mut before, mut has_loop) = ("", false);
        // With the dot and colons, so that `x.class`, `:if` and `end:` are no keywords.
        let pieces = statement.split_inclusive(|c: char| !is_in_word(c) && c != '.' && c != ':');
        for piece in pieces.map(str::trim).filter(|piece| !piece.is_empty()) {
            let word = piece.trim_end_matches(['(', ')', ',']);
            let begins_value = before.is_empty()
                || before.ends_with(['=', '|', '<'])
                || ["then", "else", "do"].contains(&before);
            match word.split('.').next().unwrap_or_default() {
                "while" | "until" | "for" if begins_value => (depth, has_loop) = (depth + 1, true),
                "if" | "unless" if begins_value => depth += 1,
                "def" if !statement.contains(" = ") => depth += 1,
                "case" | "begin" | "class" | "module" => depth += 1,
                "do" if !has_loop => depth += 1,
                "end" => depth -= 1,
                _ => {}
            }
            before = piece;
        }
    }
    Entry::open_if(depth > 0 || ends_in_operator(bones))
}

/// Gives `None` if a here document has not ended.
fn without_here_documents(text: &str) -> Option<String> {
    let (mut lines, mut code) = (text.split_inclusive('\n'), String::new());
    while let Some(line) = lines.next() {
        code += line;
        for opening in line.split("<<").skip(1) {
            let name = opening.trim_start_matches(['~', '-', '\'', '"']);
            if let Some(name) =
                words(name).next().filter(|_| name.starts_with(|c: char| c.is_ascii_uppercase()))
            {
                lines.find(|line| line.trim() == name)?;
            }
        }
    }
    Some(code)
}

#[cfg(test)]
mod tests {
    use super::Entry::{Block, Open, Whole};
    use super::*;

    fn language(name: &str) -> &'static Language {
        Language::named(name).ok().unwrap()
    }

    #[test]
    fn an_entry_is_open_until_its_outline_closes() {
        for (name, text, expected) in [
            ("py", "x = 1", Whole),
            ("py", "x = [1,", Open),
            ("py", "x = {\n 'a':\n   1}", Whole),
            ("py", "s = '(' # [:", Whole),
            ("py", "s = '''a\n\nb", Open),
            ("py", "s = 'unended", Whole),
            ("py", "x = 1 + \\", Open),
            ("py", "x = 1 + \\\n  2", Whole),
            ("py", "if x:  # why", Open),
            ("py", "@cache", Open),
            ("py", "def f():\n    return 1", Block),
            ("py", "def f():\n    return 1\nf()", Whole),
            ("py", "for x in y: print(x)", Whole),
            ("py", "x)", Whole),
            ("py", "!grep '(' a[ b:", Whole),
            ("py", "a, b = !echo \\(", Whole),
            ("py", "%pip install a \\", Open),
            ("py", "%pip install a \\\n b[", Whole),
            ("py", "for f in g:\n    !echo {f}:", Block),
            ("py", "x = ('%s'\n%a)", Whole),
            ("py", "s = '''\n!a'''", Whole),
            ("py", "x = 1 \\\n%f(", Open),
            ("py", "%%bash\nls\n", Open),
            ("py", "%%bash\nls (\n\n", Whole),
            ("py", "%%time?", Whole),
            ("js", "function f() {", Open),
            ("js", "const s = `a${[1].map((x) => `(${x}`)}b`", Whole),
            ("js", "const s = `a\nb", Open),
            ("js", "s.replace(/[(/'`]/g, '') // {", Whole),
            ("js", "a / (b / 2", Open),
            ("js", "/* a", Open),
            ("js", "const f = (x) =>", Open),
            ("js", "if (x)", Open),
            ("js", "n++", Whole),
            ("ts", "let a: Array<number>", Whole),
            ("sql", "select 1", Open),
            ("sql", "select ';", Open),
            ("sql", r"select 'a\'; -- it's", Whole),
            ("sql", ".tables", Whole),
            ("sql", "create trigger t after insert on a begin select 1;", Open),
            ("sql", "create trigger t after insert on a begin select 1; END;", Whole),
            ("ruby", "def f(x = 1)", Open),
            ("ruby", "def f(x) = x + 1", Whole),
            ("ruby", "def f\n  1 if x\nend", Whole),
            ("ruby", "[1].each do |x|", Open),
            ("ruby", "[1].map do |x|\n x\nend.sum", Whole),
            ("ruby", "while x do\n y\nend", Whole),
            ("ruby", "y = if x", Open),
            ("ruby", "x.class; :if; \"#{x[\"}\"]} do\"; x.empty?", Whole),
            ("ruby", "s = <<~TEXT\n it's", Open),
            ("ruby", "s = <<~TEXT\n it's\nTEXT", Whole),
            ("sh", "echo if \\' $# ${#a} a#b $'\\'' # it's", Whole),
            ("sh", "if true; then", Open),
            ("sh", "for i in done; do if :; then echo fi; fi", Open),
            ("sh", "while read l; do { echo; }; done < f 2>&1 &", Whole),
            ("sh", "f() {", Open),
            ("sh", "function f {", Open),
            ("sh", "case $x in\n a) echo;;", Open),
            ("sh", "x=$(case $x in\n a|b) echo \")\";;\nesac)", Whole),
            ("sh", "echo \"$(echo \"it's\")", Open),
            ("sh", "ls |", Open),
            ("sh", "ls &&\n", Open),
            ("sh", "ls \\", Open),
            ("sh", "cat <<-'E' | sort\n\tit's", Open),
            ("sh", "cat <<-'E' | sort\n\tit's\n\tE", Whole),
            ("sh", "echo $((1 << 2)) <<< x", Whole),
        ] {
            assert_eq!(Entry::of(language(name), &format!("{text}\n")), expected, "{text}");
        }
    }

    #[test]
    fn text_that_is_whole_stays_whole_beside_a_comment_and_opens_with_a_bracket() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces = [
            "'", "\"", "`", "\\", "/", "*", "(", ")", "${", "#{", "}", "é", "中", "\n", " ", "a",
            "<<A",
        ];
        for _ in 0..3_000 {
            let mut text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            text += "\n";
            for (name, comment) in [("py", "#"), ("js", "//"), ("ruby", "#"), ("sql", "--")] {
                let judge = |more: &str| Entry::of(language(name), &format!("{text}{more}"));
                if judge("") == Whole {
                    assert_eq!(
                        (judge(&format!("{comment} '(\n")), judge("(\n")),
                        (Whole, Open),
                        "{name} {text:?}"
                    );
                }
            }
        }
    }
}
