//! Splitting text at the characters of `IFS`.

/// What a character does to the field that is being gathered.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Keep,
    Skip,
    /// The field ends here, even if it is empty.
    End,
}

#[derive(Clone, Copy, PartialEq)]
enum After {
    Delimiter,
    Text,
    /// White space that ended a field. One other delimiter may follow as part of it.
    Space,
}

pub struct Splitter<'a> {
    ifs: &'a str,
    after: After,
}

impl<'a> Splitter<'a> {
    pub fn new(ifs: &'a str) -> Self {
        Self { ifs, after: After::Delimiter }
    }

    pub fn is_space(&self, character: char) -> bool {
        matches!(character, ' ' | '\t'..='\r') && self.ifs.contains(character)
    }

    /// Notes text that is not subject to splitting.
    pub fn keep(&mut self) -> Step {
        self.after = After::Text;
        Step::Keep
    }

    pub fn step(&mut self, character: char) -> Step {
        if !self.ifs.contains(character) {
            return self.keep();
        }
        let step;
        (step, self.after) = match (self.after, self.is_space(character)) {
            (After::Text, true) => (Step::End, After::Space),
            (after, true) => (Step::Skip, after),
            (After::Space, false) => (Step::Skip, After::Delimiter),
            (_, false) => (Step::End, After::Delimiter),
        };
        step
    }

    /// Whether a field ends between two elements of an array, which `IFS`'s first character joins.
    pub fn next_element(&mut self) -> bool {
        match self.ifs.chars().next().filter(|first| !self.is_space(*first)) {
            Some(first) => self.step(first) == Step::End,
            None => self.finish(),
        }
    }

    /// Whether a field is left to end. What follows begins anew.
    pub fn finish(&mut self) -> bool {
        std::mem::replace(&mut self.after, After::Delimiter) == After::Text
    }
}

/// Splits a line for `read`, whose characters are each marked as escaped or not. The last of
/// `most` fields takes the rest of the line.
pub fn split_line(line: &[(char, bool)], ifs: &str, most: usize) -> Vec<String> {
    let mut splitter = Splitter::new(ifs);
    let (mut fields, mut field, mut last_start) = (Vec::new(), String::new(), None);
    for (at, &(character, is_escaped)) in line.iter().enumerate() {
        let step = if is_escaped { splitter.keep() } else { splitter.step(character) };
        if step != Step::Skip && fields.len() + 1 == most {
            last_start.get_or_insert(at);
        }
        match step {
            Step::Keep => field.push(character),
            Step::End => fields.push(std::mem::take(&mut field)),
            Step::Skip => {}
        }
    }
    if splitter.finish() {
        fields.push(field);
    }
    if let Some(start) = last_start.filter(|_| fields.len() > most) {
        let is_kept = |&(character, is_escaped): &_| is_escaped || !splitter.is_space(character);
        let end = line.iter().rposition(is_kept).map_or(start, |last| last + 1);
        fields.truncate(most - 1);
        fields.push(line[start..end.max(start)].iter().map(|(character, _)| character).collect());
    }
    fields
}
