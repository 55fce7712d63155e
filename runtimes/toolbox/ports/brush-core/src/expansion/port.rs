//! The expansions in which brush differs from bash.

use brush_parser::ast::UnexpandedArithmeticExpr;
use brush_parser::nested::{self, Source};
use brush_parser::word::{self, Parameter, SpecialParameter, SubstringMatchKind};
use itertools::Itertools;
use shell_support::{block_on, bytes, locale, pattern};

use super::{Expansion, ExpansionPiece, WordExpander};
use crate::arithmetic::ExpandAndEvaluate;
use crate::port::{Result, fail};
use crate::{ExecutionParameters, Shell, ShellExtensions, ShellValue};

impl<SE: ShellExtensions> WordExpander<'_, SE> {
    /// Joins `$*` by the first character of `IFS`, where there is no splitting.
    pub(super) fn joined(&self, expansion: Expansion) -> Expansion {
        if !expansion.concatenate || expansion.fields.len() < 2 {
            return expansion;
        }
        let separator: String = self.shell.ifs().chars().take(1).collect();
        expansion.fields.into_iter().map(String::from).join(&separator).into()
    }

    pub(super) fn length(&mut self, parameter: &Parameter, allows_unset: bool) -> Result<usize> {
        if let Parameter::NamedWithAllIndices { name, .. } = parameter {
            match self.shell.env_var(name).map(|variable| variable.value()) {
                Some(ShellValue::IndexedArray(values)) => return Ok(values.len()),
                Some(ShellValue::AssociativeArray(values)) => return Ok(values.len()),
                None => drop(self.undefined_expansion(parameter, false)?),
                _ => {}
            }
        }
        let value = block_on(self.expand_parameter_internal(parameter, false, allows_unset))?;
        if value.from_array {
            return Ok(value.fields.len());
        }
        let text = String::from(value);
        Ok(if !text.is_ascii() && self.shell.is_c_locale() {
            bytes::encode(&text).len()
        } else {
            text.chars().count()
        })
    }

    /// `${name:offset:length}`.
    pub(super) fn slice(
        &mut self,
        parameter: &Parameter,
        is_indirect: bool,
        offset: &UnexpandedArithmeticExpr,
        length: Option<&UnexpandedArithmeticExpr>,
    ) -> Result<Expansion> {
        let mut value = block_on(self.expand_parameter(parameter, is_indirect))?;
        let offset = block_on(offset.eval(self.shell, self.params, false))?;
        let length = length
            .map(|length| block_on(length.eval(self.shell, self.params, false)))
            .transpose()?;
        let negative = || fail(1, format!("{}: substring expression < 0", length.unwrap_or(0)));
        let start = |count: i64| {
            Some(if offset < 0 { offset + count } else { offset }).filter(|at| *at >= 0)
        };
        let size = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
        if !value.from_array {
            let mut text = String::from(value);
            if !text.is_ascii() && self.shell.is_c_locale() {
                text = locale::spread(&text);
            }
            let count = text.chars().count() as i64;
            let Some(start) = start(count).filter(|at| *at <= count) else {
                return Ok(String::new().into());
            };
            let length = length
                .map_or(count, |length| if length < 0 { count + length - start } else { length });
            if length < 0 {
                return Err(negative());
            }
            return Ok(text
                .chars()
                .skip(size(start))
                .take(size(length))
                .collect::<String>()
                .into());
        }
        if let Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) = parameter {
            value
                .fields
                .insert(0, self.shell.current_shell_name().unwrap_or_default().into_owned().into());
        }
        let array = match parameter {
            Parameter::NamedWithAllIndices { name, .. } => self.shell.env_var(name),
            _ => None,
        };
        // The offset is an index, and an array may have gaps.
        let skipped = match array.map(|array| array.value()) {
            Some(ShellValue::IndexedArray(values)) => {
                let end = values.last_key_value().map_or(0, |(last, _)| *last as i64 + 1);
                start(end).map(|start| values.range(..start as u64).count())
            }
            // bash counts these from 1, and takes 0 for 1.
            Some(ShellValue::AssociativeArray(values)) => {
                start(values.len() as i64 + 1).map(|start| size(start).saturating_sub(1))
            }
            _ => start(value.fields.len() as i64).map(size),
        };
        if length.is_some_and(|length| length < 0) {
            return Err(negative());
        }
        let kept = value.fields.into_iter().skip(skipped.unwrap_or(usize::MAX));
        Ok(Expansion { fields: kept.take(length.map_or(usize::MAX, size)).collect(), ..value })
    }

    /// `${name/pattern/replacement}`, in which an unquoted `&` stands for the match.
    pub(super) fn replace(
        &mut self,
        mut value: Expansion,
        pattern: &pattern::Pattern,
        replacement: &str,
        kind: &SubstringMatchKind,
    ) -> Result<Expansion> {
        let mut parts = vec![String::new()];
        let fields =
            block_on(self.basic_expand(replacement))?.fields.into_iter().map(|field| field.0);
        for piece in
            Itertools::intersperse(fields, vec![ExpansionPiece::Unsplittable(" ".into())]).flatten()
        {
            let is_active = matches!(piece, ExpansionPiece::Splittable(_))
                && self.shell.options().patsub_replacement;
            let mut characters = piece.as_str().chars().peekable();
            while let Some(character) = characters.next() {
                let last = parts.len() - 1;
                match character {
                    '&' if is_active => parts.push(String::new()),
                    '\\' if is_active => {
                        parts[last].push(characters.next_if(|c| "&\\".contains(*c)).unwrap_or('\\'))
                    }
                    _ => parts[last].push(character),
                }
            }
        }
        let replace = |found: &str| parts.join(found);
        for field in value.fields.iter_mut().filter(|_| !value.undefined) {
            let text = String::from(std::mem::take(field));
            let edited = pattern.edit(&text, |pattern, text| {
                let replaced = match kind {
                    SubstringMatchKind::Prefix => {
                        pattern.longest(text, 0).map(|end| replace(&text[..end]) + &text[end..])
                    }
                    SubstringMatchKind::Suffix => pattern
                        .suffix(text, true)
                        .map(|at| text[..at].to_owned() + &replace(&text[at..])),
                    _ => Some(pattern.replace(
                        text,
                        matches!(kind, SubstringMatchKind::Anywhere),
                        &replace,
                    )),
                };
                replaced.unwrap_or_else(|| text.into())
            });
            *field = edited.into();
        }
        Ok(value)
    }

    /// What a reference stands for, where brush cannot follow it: `${!reference}`, which is the
    /// name, and a reference to an element.
    pub(super) fn through_reference(
        &mut self,
        parameter: &Parameter,
        is_indirect: bool,
        allows_unset: bool,
    ) -> Option<Result<Expansion>> {
        let Parameter::Named(name) = parameter else { return None };
        let target =
            Some(self.shell.env().follow(name)).filter(|target| target != name)?.to_owned();
        if is_indirect {
            return Some(Ok(target.into()));
        }
        let element = word::parse_parameter(&target, &self.parser_options)
            .ok()
            .filter(|_| target.ends_with(']'))?;
        Some(block_on(Box::pin(self.expand_parameter_without_indirect(&element, allows_unset))))
    }
}

/// Rewrites the word in `"${name:-word}"` so that it can be expanded alone. Its own double quotes
/// change nothing, and its single quotes are text.
pub(super) fn requote(mut word: &str) -> String {
    let (mut quoted, mut is_inner) = (String::from('"'), false);
    loop {
        let start = word;
        let Some(character) = word.take() else { return quoted + "\"" };
        let is_ansi = character == '$' && !is_inner && word.starts_with('\'');
        nested::pass(character, &mut word, !is_ansi);
        match &start[..start.len() - word.len()] {
            "\"" => {
                is_inner = !is_inner;
                // This keeps a name apart from the text after it.
                if quoted.len() > 1 && !word.is_empty() {
                    quoted += "\"\"";
                }
            }
            "\\}" => quoted.push('}'),
            "\\\n" => {}
            // Within the inner quotes a backslash escapes any character.
            text if is_inner
                && character == '\\'
                && !text[1..].starts_with(['$', '`', '"', '\\']) =>
            {
                quoted.extend(["\"\"", &text[1..]]);
            }
            text if is_ansi => quoted.extend(["\"", text, "\""]),
            text => quoted += text,
        }
    }
}

/// Expands arithmetic as if it were in double quotes. A subscript is left until its array is known,
/// since a key may hold anything.
pub(crate) fn expand_arithmetic(
    shell: &mut Shell<impl ShellExtensions>,
    params: &ExecutionParameters,
    mut text: &str,
) -> Result<String> {
    let (mut expanded, mut pending) = (String::new(), String::new());
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    loop {
        let start = text;
        let character = text.take();
        let name = pending.trim_end_matches(is_name);
        let is_subscript =
            character == Some('[') && name.len() < pending.len() && !name.ends_with('$');
        match character {
            Some('"') => continue,
            Some(character) if !is_subscript => {
                nested::pass(character, &mut text, true);
                pending += &start[..start.len() - text.len()];
                continue;
            }
            _ => expanded += &block_on(super::basic_expand_heredoc_word(shell, params, &pending))?,
        }
        if character.is_none() {
            return Ok(expanded);
        }
        pending.clear();
        nested::balanced(Some('['), ']', &mut text);
        expanded += &start[..start.len() - text.len()];
    }
}

/// `${name^^pattern}` and `${name,,pattern}`. A letter such as `ß`, whose capital is two, stays.
pub(super) fn change_case(
    text: &str,
    pattern: Option<&crate::patterns::Pattern>,
    to_upper: bool,
) -> String {
    let pattern = pattern.filter(|pattern| !pattern.is_empty()).map(|pattern| pattern.compile());
    let change = |character: char| {
        let is_chosen = pattern
            .as_ref()
            .is_none_or(|pattern| pattern.matches(character.encode_utf8(&mut [0; 4])));
        let changed = match to_upper {
            true => character.to_uppercase().exactly_one().ok(),
            false => character.to_lowercase().next(),
        };
        changed
            .filter(|_| is_chosen && (character.is_ascii() || !locale::is_c()))
            .unwrap_or(character)
    };
    text.chars().map(change).collect()
}
