//! Assigns to variables, with what brush lacks: references, integers and computed subscripts.

use brush_parser::ast::{self, AssignmentName, AssignmentValue};
use shell_support::{block_on, bytes, random};

use super::{Result, fail};
use crate::env::{EnvironmentScope, valid_variable_name};
use crate::variables::{ArrayLiteral, ShellValueLiteral as Literal, ShellValueUnsetType};
use crate::{ExecutionParameters, Shell, ShellExtensions, ShellValue, ShellVariable, expansion};

/// A name and its subscript, from `name[subscript]`.
fn split(target: &str) -> (&str, Option<&str>) {
    let parts = target.strip_suffix(']').and_then(|target| target.split_once('['));
    parts.map_or((target, None), |(name, subscript)| (name, Some(subscript)))
}

impl<SE: ShellExtensions> Shell<SE> {
    pub fn is_associative(&self, name: &str) -> bool {
        use ShellValue::{AssociativeArray, Unset};
        let value = self.env_var(name).map(ShellVariable::value);
        matches!(value, Some(AssociativeArray(_) | Unset(ShellValueUnsetType::AssociativeArray)))
    }

    /// Calls `work` with every variable hidden but the global ones, as `declare -g` needs.
    pub fn globally<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.env.scopes.split_off(1);
        let result = work(self);
        self.env.scopes.extend(inner);
        result
    }

    /// The value of arithmetic that has been expanded already.
    pub fn evaluate(&mut self, text: &str) -> Result<i64> {
        let parsed = brush_parser::arithmetic::parse(text);
        self.eval_arithmetic(
            &parsed.map_err(|_| crate::arithmetic::EvalError::ParseError(text.into()))?,
        )
    }

    /// The key that a subscript names, if it has been expanded already.
    fn key(&mut self, name: &str, subscript: String) -> Result<String> {
        match self.is_associative(name) {
            true if subscript.is_empty() => Err(fail(1, format!("{name}[]: bad array subscript"))),
            true => Ok(subscript),
            false => Ok(self.evaluate(&subscript)?.to_string()),
        }
    }

    /// The key that a subscript names, as it is written.
    pub fn expand_key(&mut self, name: &str, subscript: &str) -> Result<String> {
        if subscript.is_empty() {
            return Err(fail(1, format!("{name}[]: bad array subscript")));
        }
        let params = ExecutionParameters::default();
        let subscript = block_on(expansion::basic_expand_word(self, &params, subscript))?;
        self.key(name, subscript)
    }

    /// The variable, and the key in it, that `target` comes to when references are followed.
    pub fn resolve(&mut self, target: &str) -> Result<(String, Option<String>)> {
        let (name, subscript) = split(target);
        if !valid_variable_name(name) {
            return Err(fail(1, format!("`{target}': not a valid identifier")));
        }
        let followed = self.env.follow(name).to_owned();
        let (name, inner) = split(&followed);
        let key = match subscript.or(inner) {
            Some(all @ ("@" | "*")) => Some(all.into()),
            subscript => subscript.map(|subscript| self.expand_key(name, subscript)).transpose()?,
        };
        Ok((name.into(), key))
    }

    /// `test -v`.
    pub(crate) fn is_set(&mut self, target: &str) -> bool {
        if let Ok(position) = target.parse::<usize>() {
            return position <= self.current_shell_args().len();
        }
        let Ok((name, key)) = self.resolve(target) else { return false };
        self.env_var(&name).map(ShellVariable::value).is_some_and(|value| match key.as_deref() {
            Some("@" | "*") if !self.is_associative(&name) => !value.element_keys(self).is_empty(),
            key => matches!(value.get_at(key.unwrap_or("0"), self), Ok(Some(_))),
        })
    }

    /// Assigns to `target`, which may have a subscript.
    pub fn assign_text(&mut self, target: &str, value: String) -> Result<()> {
        let (name, key) = self.resolve(target)?;
        self.store(&name, key, Literal::Scalar(value), false)
    }

    /// A loop points a reference at each word in turn.
    pub(crate) fn assign_in_loop(&mut self, name: &str, value: String) -> Result<()> {
        match self.env.get_mut_directly(name) {
            Some((_, variable)) if variable.is_treated_as_nameref() => {
                variable.assign(value.into(), false)
            }
            _ => self.assign_text(name, value),
        }
    }

    /// Makes an assignment whose words have been expanded.
    pub fn apply(&mut self, assignment: ast::Assignment) -> Result<()> {
        let value = match assignment.value {
            AssignmentValue::Scalar(word) => Literal::Scalar(word.value),
            AssignmentValue::Array(elements) => Literal::Array(ArrayLiteral(
                elements
                    .into_iter()
                    .map(|(key, word)| (key.map(|key| key.value), word.value))
                    .collect(),
            )),
        };
        match assignment.name {
            AssignmentName::VariableName(name) => {
                self.assign(&name, None, value, assignment.append)
            }
            AssignmentName::ArrayElementName(name, subscript) => {
                self.assign(&name, Some(subscript), value, assignment.append)
            }
        }
    }

    /// Makes an assignment that stands before a command, and lasts only as long.
    pub(super) fn apply_for_command(&mut self, assignment: ast::Assignment) -> Result<()> {
        let name = self.env.follow(&assignment.name.to_string()).to_owned();
        if self.env_var(&name).is_some_and(ShellVariable::is_readonly) {
            self.complain(format_args!("{name}: readonly variable"));
            return Ok(());
        }
        let old = self.env_str(&name).filter(|_| assignment.append).unwrap_or_default();
        let mut variable = ShellVariable::new(format!("{old}{}", assignment.value));
        variable.export();
        self.env.add(name, variable, EnvironmentScope::Command)
    }

    /// `subscript`, and the keys in `value`, have been expanded.
    pub fn assign(
        &mut self,
        name: &str,
        subscript: Option<String>,
        value: Literal,
        appends: bool,
    ) -> Result<()> {
        let (name, key) = self.resolve(name)?;
        if subscript.is_some() && key.is_some() {
            return Err(fail(1, format!("{name}: an element has no elements")));
        }
        let key = subscript.map(|subscript| self.key(&name, subscript)).transpose()?.or(key);
        self.store(&name, key, value, appends)
    }

    pub(crate) fn store(
        &mut self,
        name: &str,
        key: Option<String>,
        mut value: Literal,
        appends: bool,
    ) -> Result<()> {
        let old = self.env_var(name);
        if old.is_some_and(ShellVariable::is_readonly) {
            return Err(fail(1, format!("{name}: readonly variable")));
        }
        let is_integer = old.is_some_and(ShellVariable::is_treated_as_integer);
        let is_dynamic = old.is_some_and(|old| matches!(old.value(), ShellValue::Dynamic { .. }));
        if old.is_none() {
            let unset = ShellValue::Unset(ShellValueUnsetType::Untyped);
            self.env.set_global(name, ShellVariable::new(unset))?;
        }
        match &mut value {
            Literal::Scalar(text) if is_dynamic && name == "RANDOM" => {
                random::seed(self.evaluate(text)? as u32)
            }
            Literal::Scalar(text) if is_dynamic && name == "SECONDS" => {
                let seconds = self.evaluate(text)?;
                self.set_seconds(seconds.try_into().unwrap_or(0));
            }
            Literal::Scalar(_) if is_dynamic && name == "BASH_ARGV0" => {
                return Err(fail(1, "BASH_ARGV0: cannot be changed in this sandbox"));
            }
            Literal::Scalar(text) if is_integer => *text = self.evaluate(text)?.to_string(),
            Literal::Scalar(text)
                if appends && text.starts_with(|c| bytes::byte_of(c).is_some()) =>
            {
                // The new bytes may complete a character.
                if let (None, Some(old)) = (&key, self.env_str(name)) {
                    let joined = bytes::rejoin(format!("{old}{text}"));
                    return self.store(name, None, joined.into(), false);
                }
            }
            Literal::Scalar(_) => {}
            Literal::Array(ArrayLiteral(elements)) => {
                for (key, text) in elements {
                    // bash would see the elements before it, and here none has been stored yet.
                    if key.as_ref().is_some_and(|key| key.starts_with(&format!("{name}[")))
                        && !self.is_associative(name)
                    {
                        return Err(fail(
                            1,
                            format!("{name}: a subscript in its list refers to it"),
                        ));
                    }
                    *key = key.take().map(|subscript| self.key(name, subscript)).transpose()?;
                    if is_integer {
                        *text = self.evaluate(text)?.to_string();
                    }
                }
            }
        }
        let is_associative = key.is_some() && self.is_associative(name);
        let exports = self.options.export_variables_on_modification;
        let Some((_, variable)) = self.env.get_mut_directly(name) else { return Ok(()) };
        match (key, value) {
            (None, value) => variable.assign(value, appends)?,
            (Some(key), _) if matches!(&*key, "@" | "*") && !is_associative => {
                return Err(fail(1, format!("{name}[{key}]: bad array subscript")));
            }
            (Some(key), Literal::Scalar(text)) => variable.assign_at_index(key, text, appends)?,
            (Some(_), _) => {
                return Err(fail(1, format!("{name}: cannot assign list to array member")));
            }
        }
        if exports && !variable.value().is_array() {
            variable.export();
        }
        if name == "OPTIND" {
            // `getopts` keeps its place within a group of options there.
            self.env.unset("__GETOPTS_NEXT_CHAR")?;
        }
        Ok(())
    }
}
