//! Reads the XML of a workbook's parts as a stream.

use std::borrow::Cow;
use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail, ensure};
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub struct Xml<'a> {
    reader: Reader<Box<dyn BufRead + 'a>>,
    buffer: Vec<u8>,
    depth: usize,
}

impl<'a> Xml<'a> {
    pub fn new(source: impl BufRead + 'a) -> Self {
        Self { reader: Reader::from_reader(Box::new(source)), buffer: Vec::new(), depth: 0 }
    }

    /// The next event, until the document ends.
    pub fn event(&mut self) -> Result<Option<Event<'_>>> {
        self.buffer.clear();
        let event = self.reader.read_event_into(&mut self.buffer);
        let event = event.map_err(|error| anyhow!("the file is damaged: {error}"))?;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof => {
                ensure!(self.depth == 0, "the file is damaged: its XML is cut short");
                return Ok(None);
            }
            _ => {}
        }
        Ok(Some(event))
    }

    /// The next element at any depth, until the document ends.
    pub fn element(&mut self) -> Result<Option<Element>> {
        self.element_below(0)
    }

    /// The next element at any depth, until `parent` ends.
    pub fn element_in(&mut self, parent: &Element) -> Result<Option<Element>> {
        parent.inner_depth.map_or(Ok(None), |depth| self.element_below(depth))
    }

    fn element_below(&mut self, depth: usize) -> Result<Option<Element>> {
        while self.depth >= depth {
            let inner_depth = Some(self.depth + 1);
            return Ok(match self.event()? {
                Some(Event::Start(tag)) => Some(Element { tag: tag.into_owned(), inner_depth }),
                Some(Event::Empty(tag)) => {
                    Some(Element { tag: tag.into_owned(), inner_depth: None })
                }
                Some(_) => continue,
                None => None,
            });
        }
        Ok(None)
    }

    /// The text of an element that has just begun.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        let mut text = String::new();
        while element.inner_depth.is_some_and(|depth| self.depth >= depth) {
            match self.event()? {
                Some(Event::Text(part)) => text += &part.xml10_content(),
                Some(Event::CData(part)) => text += &part.xml10_content(),
                Some(Event::GeneralRef(name)) => {
                    match (name.resolve_char_ref()?, resolve_predefined_entity(&name)) {
                        (Some(letter), _) => text.push(letter),
                        (_, Some(letter)) => text += letter,
                        _ => bail!("it uses the XML entity &{};, which a workbook may not", &*name),
                    }
                }
                _ => {}
            }
        }
        Ok(unescape(text))
    }

    /// The text of a string that may have runs in several styles, without its phonetic guides.
    pub fn rich_text(&mut self, string: &Element) -> Result<String> {
        let mut text = String::new();
        while let Some(element) = self.element_in(string)? {
            match element.name() {
                "t" => text += &self.text(&element)?,
                "rPh" => drop(self.text(&element)?),
                _ => {}
            }
        }
        Ok(text)
    }
}

pub struct Element {
    pub tag: BytesStart<'static>,
    /// The depth of its content, if it can have any.
    inner_depth: Option<usize>,
}

impl Element {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn get(&self, name: &str) -> Result<Option<Cow<'_, str>>> {
        attribute(&self.tag, name)
    }

    pub fn require(&self, name: &str) -> Result<String> {
        let missing = || format!("the file is damaged: a <{}> has no {name}", self.name());
        Ok(unescape(self.get(name)?.with_context(missing)?.into_owned()))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        Ok(self.get(name)?.map(|value| matches!(&*value, "1" | "true")))
    }
}

/// The attribute with this name, whatever its prefix.
pub fn attribute<'a>(tag: &'a BytesStart<'_>, name: &str) -> Result<Option<Cow<'a, str>>> {
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if attribute.key.local_name().into_inner() == name
            && attribute.key.as_namespace_binding().is_none()
        {
            return Ok(Some(attribute.normalized_value(XmlVersion::Implicit1_0)?));
        }
    }
    Ok(None)
}

/// The character for which the start of `text` stands, if that is like `_x000D_`.
fn escaped_letter(text: &str) -> Option<char> {
    let digits = text.get(..7)?.strip_prefix("_x")?.strip_suffix('_')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?)
}

fn unescape(text: String) -> String {
    if !text.contains("_x") {
        return text;
    }
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let (letter, length) =
            escaped_letter(rest).map_or((first, first.len_utf8()), |letter| (letter, 7));
        plain.push(letter);
        rest = &rest[length..];
    }
    plain
}

/// Text as the content of an element. Workbooks spell what XML cannot hold like `_x0001_`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (index, letter) in text.char_indices() {
        match letter {
            '&' | '<' | '>' | '\r' => escaped += &format!("&#{};", u32::from(letter)),
            '\t' | '\n' => escaped.push(letter),
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => {
                escaped += &format!("_x{:04X}_", u32::from(letter))
            }
            '_' if escaped_letter(&text[index..]).is_some() => escaped += "_x005F_",
            _ => escaped.push(letter),
        }
    }
    escaped
}
