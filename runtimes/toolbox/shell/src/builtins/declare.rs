//! `declare`, `typeset`, `local`, `export` and `readonly`.

use brush_core::env::{EnvironmentLookup, EnvironmentScope, valid_variable_name};
use brush_core::parser::ast::{Assignment, AssignmentName, AssignmentValue};
use brush_core::port::{self, Result, fail};
use brush_core::variables::{ShellValueUnsetType as Type, ShellVariableUpdateTransform as Case};
use brush_core::{CommandArg, ExecutionParameters, ShellValue, ShellVariable, SourceSpan};

use shell_support::block_on;

use super::listing::{functions, lookup, print_variable, variables};
use super::{Call, print, succeed_if};
use crate::Shell;

/// In the order in which bash prints them.
pub const ATTRIBUTES: &str = "aAinrtxclu";

const CONFLICTS: [[char; 2]; 4] = [['a', 'A'], ['n', 'a'], ['n', 'A'], ['n', 'i']];

/// The letters after `-`, and those after `+`.
#[derive(Default)]
pub struct Flags {
    pub on: String,
    off: String,
}

impl Flags {
    fn take(call: &mut Call<'_>) -> Result<Self> {
        let (known, implied) = match &*call.name {
            "export" => ("aAfnp", "x"),
            "readonly" => ("aAfp", "r"),
            _ => ("aAcfFgilnprtux", ""),
        };
        let mut flags = Self { on: implied.into(), off: String::new() };
        while let Some(CommandArg::String(word)) = call.declarations.first()
            && let Some(letters) = word.strip_prefix(['-', '+']).filter(|rest| !rest.is_empty())
        {
            let is_last = word == "--";
            if let Some(letter) =
                letters.chars().find(|letter| !is_last && !known.contains(*letter))
            {
                return Err(fail(2, format!("-{letter}: invalid option")));
            }
            *(if word.starts_with('-') { &mut flags.on } else { &mut flags.off }) += letters;
            call.declarations.remove(0);
            if is_last {
                break;
            }
        }
        if let Some([one, other]) = CONFLICTS.iter().find(|pair| pair.iter().all(|l| flags.has(*l)))
            && call.name != "export"
            && !call.declarations.is_empty()
        {
            return Err(fail(1, format!("-{one} and -{other} cannot be used together")));
        }
        if call.name == "export" && flags.has('n') {
            flags.on.retain(|letter| !"nx".contains(letter));
            flags.off.push('x');
        }
        Ok(flags)
    }

    pub fn has(&self, letter: char) -> bool {
        self.on.contains(letter)
    }

    fn setting(&self, letter: char) -> Option<bool> {
        if self.off.contains(letter) { Some(false) } else { self.has(letter).then_some(true) }
    }
}

pub fn declare(call: &mut Call<'_>) -> Result {
    if call.name == "local" && !call.shell.in_function() {
        return Err(fail(1, "can only be used in a function"));
    }
    let flags = Flags::take(call)?;
    let is_of_functions = flags.has('f') || flags.has('F');
    if call.declarations.is_empty() {
        return print(&if is_of_functions {
            functions(call.shell, &flags)
        } else {
            variables(call, &flags)?
        });
    }
    let only_marks = matches!(&*call.name, "export" | "readonly");
    let is_local = !only_marks && call.shell.in_function() && !flags.has('g');
    let lookup = lookup(call);
    let mut is_success = true;
    for word in std::mem::take(&mut call.declarations) {
        let shell = &mut *call.shell;
        let result = match word {
            CommandArg::String(word) if word == "-" && is_local => {
                shell.port.saved_options = Some(shell.options().clone());
                Ok(())
            }
            _ if is_of_functions => declare_function(shell, &word.to_string(), &flags),
            _ if flags.has('p') && !only_marks => print_variable(shell, &word.to_string(), lookup),
            _ if only_marks
                && word.to_string().split('=').next().is_some_and(|name| name.contains('[')) =>
            {
                Err(fail(1, format!("`{word}': not a valid identifier")))
            }
            _ if flags.has('g') => {
                shell.globally(|shell| declare_variable(shell, word, &flags, false))
            }
            _ => declare_variable(shell, word, &flags, is_local),
        };
        is_success &= went_well(call, result)?;
    }
    succeed_if(is_success)
}

pub fn went_well(call: &Call<'_>, result: Result<()>) -> Result<bool> {
    let Err(error) = result else { return Ok(true) };
    match port::describe(&error) {
        _ if error.is_fatal() => return Err(error),
        message if message.is_empty() => {}
        message => call.complain(message),
    }
    Ok(false)
}

/// The name in a word, and its assignment if it has one. A word that came from an expansion, as in
/// `export $(cat .env)`, is one too.
fn parse(shell: &mut Shell, word: CommandArg) -> Result<(String, Option<Assignment>)> {
    let assignment = match word {
        CommandArg::Assignment(assignment) => assignment,
        CommandArg::String(word) => {
            let Some((target, value)) = word.split_once('=') else { return Ok((word, None)) };
            let (append, target) =
                (target.ends_with('+'), target.strip_suffix('+').unwrap_or(target));
            let name = match target.strip_suffix(']').and_then(|target| target.split_once('[')) {
                Some((name, key)) => {
                    let key =
                        block_on(shell.basic_expand_string(&ExecutionParameters::default(), key))?;
                    AssignmentName::ArrayElementName(name.into(), key)
                }
                None => AssignmentName::VariableName(target.into()),
            };
            let value = AssignmentValue::Scalar(value.to_owned().into());
            Assignment { name, value, append, loc: SourceSpan::default() }
        }
    };
    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
        &assignment.name;
    Ok((name.clone(), Some(assignment)))
}

fn declare_variable(
    shell: &mut Shell,
    word: CommandArg,
    flags: &Flags,
    is_local: bool,
) -> Result<()> {
    let (written, assignment) = parse(shell, word)?;
    let name = written
        .split_once('[')
        .filter(|_| written.ends_with(']'))
        .map_or(&*written, |(name, _)| name);
    if !valid_variable_name(name) || written.ends_with("[]") {
        return Err(fail(1, format!("`{written}': not a valid identifier")));
    }
    let kind = match flags {
        _ if flags.has('A') => Type::AssociativeArray,
        _ if flags.has('a') || name != written => Type::IndexedArray,
        _ => Type::Untyped,
    };
    let mut new = ShellVariable::new(ShellValue::Unset(kind));
    let is_readonly = |old: &ShellVariable| old.is_readonly();
    let readonly = || fail(1, format!("{name}: readonly variable"));
    if is_local
        && shell.env().get_using_policy(name, EnvironmentLookup::OnlyInCurrentLocal).is_none()
    {
        if shell
            .env()
            .get_using_policy(name, EnvironmentLookup::OnlyInGlobal)
            .is_some_and(is_readonly)
        {
            return Err(readonly());
        } else if shell.env().get_directly(name).is_some_and(|(_, outer)| outer.is_exported()) {
            new.export();
        }
        shell.env_mut().add(name, new.clone(), EnvironmentScope::Local)?;
    }
    let target =
        if flags.setting('n').is_some() { name } else { shell.env().follow(name) }.to_owned();
    if shell.env().get_directly(&target).is_none() {
        shell.set_env_global(&target, new)?;
    }
    if flags.has('n') {
        let old =
            shell.env().get_directly(name).and_then(|(_, old)| old.value().try_get_cow_str(shell));
        check_reference(
            shell,
            name,
            assignment.as_ref().map(|new| new.value.to_string()).or(old.map(Into::into)),
        )?;
    }
    let Some((_, variable)) = shell.env_mut().get_mut_directly(&target) else { return Ok(()) };
    if variable.is_readonly() && (assignment.is_some() || flags.off.contains('r')) {
        return Err(readonly());
    }
    set_attributes(variable, flags).map_err(|error| fail(1, format!("{name}: {error}")))?;
    let is_array = variable.value().is_array();
    match assignment {
        Some(Assignment { value, .. }) if flags.has('n') => {
            let value = value.to_string();
            variable.assign(value.into(), false)?;
        }
        // A list in quotes is read again.
        Some(Assignment { value: AssignmentValue::Scalar(list), append, .. })
            if is_array && list.value.starts_with('(') && list.value.ends_with(')') =>
        {
            let text = format!("{name}{}={list}", if append { "+" } else { "" });
            shell.run_text(&text, shell.line(), &ExecutionParameters::default())?;
        }
        Some(assignment) => shell.apply(assignment)?,
        None => {}
    }
    if let Some((_, variable)) =
        shell.env_mut().get_mut_directly(&target).filter(|_| flags.has('r'))
    {
        variable.set_readonly();
    }
    Ok(())
}

fn check_reference(shell: &Shell, name: &str, target: Option<String>) -> Result<()> {
    let Some(target) = target.filter(|target| !target.is_empty()) else { return Ok(()) };
    if target == name || (shell.env().follow(name) == name && shell.env().follow(&target) == name) {
        Err(fail(1, format!("{name}: circular name reference")))
    } else if !valid_variable_name(target.split('[').next().unwrap_or_default()) {
        Err(fail(1, format!("`{target}': invalid variable name for name reference")))
    } else {
        Ok(())
    }
}

fn set_attributes(variable: &mut ShellVariable, flags: &Flags) -> Result<()> {
    let is_declared =
        matches!(variable.value(), ShellValue::Unset(Type::IndexedArray | Type::AssociativeArray));
    for letter in ATTRIBUTES.chars() {
        match (letter, flags.setting(letter)) {
            ('a', Some(true)) if !is_declared => variable.convert_to_indexed_array()?,
            ('A', Some(true)) if !is_declared => variable.convert_to_associative_array()?,
            ('a' | 'A', Some(false)) if variable.value().is_array() => {
                return Err(fail(1, "cannot destroy array variables in this way"));
            }
            ('i', Some(true)) => _ = variable.treat_as_integer(),
            ('i', Some(false)) => _ = variable.unset_treat_as_integer(),
            ('n', Some(true)) => _ = variable.treat_as_nameref(),
            ('n', Some(false)) => _ = variable.unset_treat_as_nameref(),
            ('t', Some(true)) => _ = variable.enable_trace(),
            ('t', Some(false)) => _ = variable.disable_trace(),
            ('x', Some(true)) => _ = variable.export(),
            ('x', Some(false)) => _ = variable.unexport(),
            ('c', Some(true)) => variable.set_update_transform(Case::Capitalize),
            ('l', Some(true)) => variable.set_update_transform(Case::Lowercase),
            ('u', Some(true)) => variable.set_update_transform(Case::Uppercase),
            ('c' | 'l' | 'u', Some(false)) => variable.set_update_transform(Case::None),
            _ => {}
        }
    }
    Ok(())
}

fn declare_function(shell: &mut Shell, name: &str, flags: &Flags) -> Result<()> {
    let Some(function) = shell.func_mut(name) else {
        return Err(fail(
            1,
            if flags.setting('x').is_some() {
                format!("{name}: not a function")
            } else {
                String::new()
            },
        ));
    };
    match flags.setting('x') {
        Some(true) => function.export(),
        Some(false) => function.unexport(),
        None if flags.has('r') || flags.has('t') => {
            return Err(fail(1, "functions have no attribute here but -x"));
        }
        None if flags.has('F') => {
            _ = print(&format!("{}{name}\n", if flags.has('p') { "declare -f " } else { "" }))?
        }
        None => _ = print(&format!("{}\n", function.definition()))?,
    }
    Ok(())
}
