//! Source text without what hides its structure: strings, comments and what brackets enclose.

/// What a language's strings and comments look like.
pub(super) struct Syntax {
    pub(super) comment: &'static str,
    block_comments: bool,
    /// The longest first.
    quotes: &'static [Quote],
    has_escapes: bool,
    has_regexes: bool,
}

#[derive(Clone, Copy)]
struct Quote {
    mark: &'static str,
    spans_lines: bool,
    /// What opens code within it, up to a closing brace.
    hole: Option<&'static str>,
}

const fn line(mark: &'static str) -> Quote {
    Quote { mark, spans_lines: false, hole: None }
}

const fn long(mark: &'static str, hole: Option<&'static str>) -> Quote {
    Quote { mark, spans_lines: true, hole }
}

pub(super) const PYTHON: Syntax = Syntax {
    comment: "#",
    block_comments: false,
    quotes: &[long("\"\"\"", None), long("'''", None), line("\""), line("'")],
    has_escapes: true,
    has_regexes: false,
};

pub(super) const JAVASCRIPT: Syntax = Syntax {
    comment: "//",
    block_comments: true,
    quotes: &[long("`", Some("${")), line("\""), line("'")],
    has_escapes: true,
    has_regexes: true,
};

pub(super) const RUBY: Syntax = Syntax {
    comment: "#",
    block_comments: false,
    quotes: &[long("\"", Some("#{")), long("'", None)],
    has_escapes: true,
    has_regexes: true,
};

pub(super) const SQL: Syntax = Syntax {
    comment: "--",
    block_comments: true,
    quotes: &[long("\"", None), long("'", None), long("`", None)],
    has_escapes: false,
    has_regexes: false,
};

/// `text` with no comments, each literal as `0` and each outermost bracket as `()`. Gives `None` if
/// it ends within any of them.
pub(super) fn skeleton(syntax: &Syntax, text: &str) -> Option<String> {
    let (mut rest, mut bones) = (text, String::new());
    // For each open bracket, where its contents begin and the string that it is a hole in.
    let mut open: Vec<(usize, Option<Quote>)> = Vec::new();
    let mut within = None;
    while let Some(next) = rest.chars().next() {
        if let Some(quote) = within.take() {
            let end;
            (rest, end) = string_end(syntax, quote, rest)?;
            let is_hole = end == StringEnd::Hole;
            bones.push(if is_hole { '(' } else { '0' });
            open.extend(is_hole.then_some((bones.len(), Some(quote))));
        } else if rest.starts_with(syntax.comment) {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some(comment) = rest.strip_prefix("/*").filter(|_| syntax.block_comments) {
            rest = comment.split_once("*/")?.1;
        } else if let Some(quote) = syntax.quotes.iter().find(|quote| rest.starts_with(quote.mark))
        {
            (rest, within) = (&rest[quote.mark.len()..], Some(*quote));
        } else if next == '/'
            && syntax.has_regexes
            && expects_operand(&bones)
            && let Some(after) = regex_end(&rest[1..])
        {
            rest = after;
            bones.push('0');
        } else {
            rest = &rest[next.len_utf8()..];
            match next {
                '(' | '[' | '{' => {
                    bones.push('(');
                    open.push((bones.len(), None));
                }
                ')' | ']' | '}' => {
                    if let Some((start, quote)) = open.pop() {
                        bones.truncate(start);
                        within = quote;
                    }
                    bones.push(')');
                }
                _ => bones.push(next),
            }
        }
    }
    (open.is_empty() && within.is_none()).then_some(bones)
}

/// What ends a run of a string's text.
#[derive(PartialEq, Eq)]
enum StringEnd {
    Closed,
    /// Code within the string, as after `${`.
    Hole,
}

/// Skips to a string's end or its next hole, and gives the text after that.
fn string_end<'a>(syntax: &Syntax, quote: Quote, text: &'a str) -> Option<(&'a str, StringEnd)> {
    let mut characters = text.chars();
    loop {
        let rest = characters.as_str();
        if let Some(after) = rest.strip_prefix(quote.mark) {
            return Some((after, StringEnd::Closed));
        }
        if let Some(after) = quote.hole.and_then(|hole| rest.strip_prefix(hole)) {
            return Some((after, StringEnd::Hole));
        }
        match characters.next()? {
            '\\' if syntax.has_escapes => drop(characters.next()),
            // A mistake, which is the interpreter's to report.
            '\n' if !quote.spans_lines => return Some((rest, StringEnd::Closed)),
            _ => {}
        }
    }
}

/// Whether a slash after `before` begins a regular expression, and does not divide.
fn expects_operand(before: &str) -> bool {
    let before = before.trim_end();
    let word = before.rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
    ["return", "typeof", "case", "when", "if", "unless", "split", "scan", "match"].contains(&word)
        || (word.is_empty() && !before.ends_with(')'))
}

fn regex_end(text: &str) -> Option<&str> {
    let (mut characters, mut in_class) = (text.chars(), false);
    loop {
        match characters.next()? {
            '\\' => drop(characters.next()),
            '[' => in_class = true,
            ']' => in_class = false,
            '/' if !in_class => return Some(characters.as_str()),
            '\n' => return None,
            _ => {}
        }
    }
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
