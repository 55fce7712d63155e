//! The text of a Python package's commands.

const INTERPRETER: &str = "#!/usr/bin/python3";

/// The name and the script of each command in the text of an `entry_points.txt`.
pub(super) fn of_entry_points(text: &str) -> Vec<(&str, String)> {
    let (mut section, mut scripts) = ("", Vec::new());
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            section = line;
        } else if matches!(section, "[console_scripts]" | "[gui_scripts]") {
            scripts.extend(of_entry(line));
        }
    }
    scripts
}

/// An entry is `name = module:function`, and may end with extras in brackets.
fn of_entry(line: &str) -> Option<(&str, String)> {
    let (name, target) = line.split_once('=')?;
    let (module, function) = target.split('[').next()?.split_once(':')?;
    let (module, function) = (module.trim(), function.trim());
    let is_name = |word: &str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let imported = function.split('.').next()?;
    module.split('.').chain(function.split('.')).all(is_name).then(|| {
        let script = format!(
            "{INTERPRETER}\nimport sys\nfrom {module} import {imported}\n\n\
             if __name__ == \"__main__\":\n    sys.exit({function}())\n"
        );
        (name.trim(), script)
    })
}

/// One of the scripts that a wheel holds whole. `#!python` in it stands for the interpreter, and one
/// without `#!` is a native program.
pub(super) fn of_file(text: &str) -> Option<String> {
    let (first, rest) = text.split_once('\n').filter(|_| text.starts_with("#!"))?;
    Some(format!("{}\n{rest}", if first.starts_with("#!python") { INTERPRETER } else { first }))
}
