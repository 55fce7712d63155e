//! Asks the user to agree to a tool call. Each face has its own way.

use futures_util::future::BoxFuture;
use unicode_width::UnicodeWidthChar;

pub(crate) trait Approver: Send + Sync {
    /// Dropping the future withdraws the question.
    fn ask(&self, question: Question) -> BoxFuture<'_, Approval>;
}

/// A call that code wants to make.
#[derive(Debug, Clone)]
pub(crate) struct Question {
    pub(crate) server: String,
    pub(crate) tool: String,
    /// A JSON object, exactly as it would be sent.
    pub(crate) arguments: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Approval {
    Given,
    Declined,
    /// The user was not asked. The text is a clause that says why, such as "this host cannot ask".
    Unasked(String),
}

/// Gives the same answer to every question, where there is no one to ask.
impl Approver for Approval {
    fn ask(&self, _: Question) -> BoxFuture<'_, Approval> {
        Box::pin(std::future::ready(self.clone()))
    }
}

/// The most of a call that a person is asked to read, in characters.
const LONGEST_SHOWN: usize = 4000;
/// The most bytes that JSON can spend on one character.
const LONGEST_ESCAPE: usize = 12;
/// Writing needs this many spaces or combining marks in a row. More could push text out of sight,
/// or draw over it.
const LONGEST_RUN: usize = 2;

impl Question {
    /// The tool as `server.tool`, safe to show.
    pub(crate) fn name(&self) -> String {
        visible(&format!("{}.{}", self.server, self.tool))
    }

    /// Describes the call to a person. No one is asked to agree to what they cannot see, so a call
    /// that is too long to show gets its answer here.
    pub(crate) fn describe(&self) -> Result<String, Approval> {
        let arguments = Some(&self.arguments)
            .filter(|json| json.len() <= LONGEST_SHOWN * LONGEST_ESCAPE)
            .map(|json| visible(&plainly(json).unwrap_or_else(|| json.clone())))
            .filter(|shown| shown.chars().count() <= LONGEST_SHOWN);
        let arguments = arguments.ok_or_else(|| {
            Approval::Unasked(format!(
                "its arguments are longer than the {LONGEST_SHOWN} characters that a question can show; pass less in one call"
            ))
        })?;
        // A host that reads this as Markdown shows indented lines as they are.
        Ok(format!(
            "The code wants to call this tool with these arguments:\n\n    {}\n    {arguments}",
            self.name()
        ))
    }
}

/// The same JSON without needless escapes or spaces, with which code could disguise a word. Only
/// strings are parsed, so no number is rounded and no repeated key is lost.
fn plainly(json: &str) -> Option<String> {
    let (mut plain, mut rest) = (String::new(), json);
    loop {
        let (between, quoted) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        plain.extend(between.split_ascii_whitespace());
        let mut strings = serde_json::Deserializer::from_str(quoted).into_iter::<String>();
        let Some(text) = strings.next() else { return Some(plain) };
        plain += &serde_json::to_string(&text.ok()?).ok()?;
        rest = quoted.get(strings.byte_offset()..)?;
    }
}

/// `text` on one line, with JSON's escape for each character that could hide or move others.
fn visible(text: &str) -> String {
    let (mut shown, mut run) = (String::new(), 0);
    for character in text.chars() {
        let adds_no_letter = character == ' ' || character.width() == Some(0);
        run = if adds_no_letter { run + 1 } else { 0 };
        if run <= LONGEST_RUN && is_printable(character) {
            shown.push(character);
        } else {
            let mut units = [0; 2];
            let units = character.encode_utf16(&mut units).iter();
            shown.extend(units.map(|unit| format!("\\u{unit:04x}")));
        }
    }
    shown
}

fn is_printable(character: char) -> bool {
    match character {
        ' '..='~' => true,
        // Unicode counts these as letters, marks or symbols, but they are drawn as nothing.
        '\u{34f}'
        | '\u{115f}'..='\u{1160}'
        | '\u{17b4}'..='\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{2800}'
        | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{ffa0}'
        | '\u{e0100}'..='\u{e01ef}' => false,
        // This escapes controls, separators, and format, private and unassigned characters. The
        // letter before it lets a combining mark pass.
        _ => String::from_iter(['a', character]).escape_debug().count() == 2,
    }
}
