//! Finds the end of `$(...)`, `${...}` and their kin. brush only counts brackets, which goes wrong
//! at a `case`, a comment or a here-document, and it drops blanks from what it has passed.

/// Characters, with one of lookahead.
pub trait Source {
    fn peek(&mut self) -> Option<char>;
    fn take(&mut self) -> Option<char>;

    fn take_if(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.take().is_some()
    }
}

impl Source for &str {
    fn peek(&mut self) -> Option<char> {
        self.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        let character = self.peek()?;
        *self = &self[character.len_utf8()..];
        Some(character)
    }
}

/// Passes whatever `opening`, which has been taken, begins. Gives `None` if it has no end.
pub fn pass(opening: char, source: &mut dyn Source, is_quoted: bool) -> Option<()> {
    match opening {
        '\\' => source.take().map(drop),
        '\'' if !is_quoted => until('\'', false, source),
        '`' => until('`', true, source),
        '"' if !is_quoted => loop {
            match source.take()? {
                '"' => return Some(()),
                other => pass(other, source, true)?,
            }
        },
        '$' if source.take_if('$') => Some(()),
        '$' if source.take_if('(') => match source.peek()? {
            '(' => balanced(Some('('), ')', source),
            _ => commands(source),
        },
        '$' if source.take_if('{') => balanced(None, '}', source),
        '$' if source.take_if('[') => balanced(Some('['), ']', source),
        '$' if !is_quoted && source.take_if('\'') => until('\'', true, source),
        _ => Some(()),
    }
}

fn until(closing: char, has_escapes: bool, source: &mut dyn Source) -> Option<()> {
    loop {
        match source.take()? {
            '\\' if has_escapes => drop(source.take()),
            character if character == closing => return Some(()),
            _ => {}
        }
    }
}

/// Passes text up to and including the `closing` that matches a bracket already taken.
pub fn balanced(opening: Option<char>, closing: char, source: &mut dyn Source) -> Option<()> {
    let mut depth = 1;
    while depth > 0 {
        match source.take()? {
            character if character == closing => depth -= 1,
            character if Some(character) == opening => depth += 1,
            other => pass(other, source, false)?,
        }
    }
    Some(())
}

/// The words after which a command may begin.
pub fn precedes_command(word: &str) -> bool {
    matches!(word, "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "{" | "!" | "time")
}

/// The part of a `case` that comes next.
#[derive(Clone, Copy, PartialEq)]
enum Case {
    Subject,
    In,
    Pattern,
    Body,
}

/// Passes commands up to and including the parenthesis that ends them.
pub fn commands(source: &mut dyn Source) -> Option<()> {
    let (mut word, mut is_command) = (String::new(), true);
    let (mut cases, mut documents) = (Vec::new(), Vec::new());
    loop {
        let character = source.take()?;
        match character {
            '\\' if source.take_if('\n') => continue,
            '#' if word.is_empty() => {
                while source.peek()? != '\n' {
                    source.take();
                }
                continue;
            }
            '(' if word.ends_with(['?', '*', '+', '@']) => {
                balanced(Some('('), ')', source)?;
                continue;
            }
            ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>' => {}
            _ => {
                word.push(character);
                pass(character, source, false)?;
                continue;
            }
        }
        let follows_word = !word.is_empty();
        if follows_word {
            match (cases.last_mut(), &*word) {
                (Some(case @ Case::Subject), _) => *case = Case::In,
                (Some(case @ Case::In), _) => *case = Case::Pattern,
                (Some(Case::Pattern), "esac") => drop(cases.pop()),
                (Some(Case::Pattern), _) => {}
                (_, "esac") if is_command => drop(cases.pop()),
                (_, "case") if is_command => cases.push(Case::Subject),
                _ => {}
            }
            is_command &= precedes_command(&word) || matches!(&*word, "fi" | "done" | "esac" | "}");
            word.clear();
        }
        is_command |= !matches!(character, ' ' | '\t' | '<' | '>');
        match (character, cases.last_mut()) {
            ('(', Some(Case::Pattern)) if !follows_word => {}
            ('(', _) if source.peek()? == '(' => balanced(Some('('), ')', source)?,
            ('(', _) => commands(source)?,
            (')', Some(case @ Case::Pattern)) => *case = Case::Body,
            (')', _) => return Some(()),
            (';', Some(case @ Case::Body)) if matches!(source.peek()?, ';' | '&') => {
                *case = Case::Pattern;
            }
            ('<', _) if source.take_if('<') && !source.take_if('<') => {
                documents.push((source.take_if('-'), tag(source)?));
            }
            ('\n', _) => {
                for (strips_tabs, tag) in documents.drain(..) {
                    if document(&tag, strips_tabs, source)? == ')' {
                        return Some(());
                    }
                }
            }
            _ => {}
        }
    }
}

fn tag(source: &mut dyn Source) -> Option<String> {
    while source.take_if(' ') || source.take_if('\t') {}
    let (mut tag, mut quote) = (String::new(), None);
    while quote.is_some() || !" \t\n;&|()<>".contains(source.peek()?) {
        match source.take()? {
            character if Some(character) == quote => quote = None,
            character @ ('\'' | '"') if quote.is_none() => quote = Some(character),
            '\\' => tag.push(source.take()?),
            character => tag.push(character),
        }
    }
    Some(tag)
}

/// Passes a here-document, and gives the character after its tag.
fn document(tag: &str, strips_tabs: bool, source: &mut dyn Source) -> Option<char> {
    let mut line = String::new();
    loop {
        match source.take()? {
            end @ ('\n' | ')') if line == tag => return Some(end),
            '\n' => line.clear(),
            '\t' if strips_tabs && line.is_empty() => {}
            character => line.push(character),
        }
    }
}

/// Matches commands in a grammar, up to their closing parenthesis.
pub(crate) fn rule(input: &str, start: usize) -> peg::RuleResult<()> {
    let mut rest = &input[start..];
    let passed = match rest.peek() {
        Some('(') => balanced(Some('('), ')', &mut rest),
        _ => commands(&mut rest),
    };
    match passed {
        Some(()) => peg::RuleResult::Matched(input.len() - rest.len() - 1, ()),
        None => peg::RuleResult::Failed,
    }
}
