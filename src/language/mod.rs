//! Every language that a session can be started in, and an adapter for each interpreter.
//!
//! A language is a row in [`LANGUAGES`]. It names a [`Runtime`], whose adapter lives in a folder
//! here and whose pins and driver live under `runtimes/`.

mod javascript;
mod libc;
mod python;
mod ruby;
#[cfg(test)]
pub(crate) mod tally;
pub(crate) mod toolbox;
mod variables;

use crate::bundle::Runtime;

/// The `PATH` that every interpreter starts with.
pub(crate) const SEARCH_PATH: &str = "/packages/bin:/usr/local/bin:/usr/bin:/bin";

/// A cell in the default language that does what most first cells do, and leaves no trace.
pub(crate) const REHEARSAL: &str = "\
value = [1, 'a']
print(f'{value[0] + 1}', len(value), 0.5)
del value
__import__('cellkeep').sources.restart_numbering()";

pub(crate) struct Language {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    /// Of its source files; the usual one first.
    pub(crate) extensions: &'static [&'static str],
    /// Absent for a language that gets only a workspace.
    pub(crate) support: Option<Support>,
}

/// How a language runs, and what the model is told of it.
pub(crate) struct Support {
    pub(crate) runtime: &'static dyn Runtime,
    pub(crate) version: &'static str,
    /// What can be imported without installing it.
    pub(crate) packages: &'static [&'static str],
    /// How it differs from the native one, a short sentence each.
    pub(crate) differences: &'static [&'static str],
}

const fn workspace_only(
    name: &'static str,
    aliases: &'static [&'static str],
    extensions: &'static [&'static str],
) -> Language {
    Language { name, aliases, extensions, support: None }
}

/// The default comes first. The rest of the names are codecalc's.
static LANGUAGES: &[Language] = &[
    python::PYTHON,
    javascript::NODE,
    javascript::TYPESCRIPT,
    python::SQLITE,
    ruby::RUBY,
    toolbox::BASH,
    toolbox::AWK,
    toolbox::JQ,
    workspace_only("bun", &[], &["ts"]),
    workspace_only("c", &[], &["c"]),
    workspace_only("c++", &["cpp", "cxx"], &["cpp"]),
    workspace_only("csharp", &["cs", "c#", "dotnet"], &["cs"]),
    workspace_only("deno", &[], &["ts"]),
    workspace_only("elixir", &[], &["exs"]),
    workspace_only("erlang", &[], &["erl"]),
    workspace_only("fortran", &[], &["f90"]),
    workspace_only("gleam", &[], &["gleam"]),
    workspace_only("go", &[], &["go"]),
    workspace_only("haskell", &["ghc", "hs"], &["hs"]),
    workspace_only("java", &[], &["java"]),
    workspace_only("kotlin", &[], &["kt"]),
    workspace_only("lua", &[], &["lua"]),
    workspace_only("mojo", &[], &["mojo"]),
    workspace_only("perl", &[], &["pl"]),
    workspace_only("php", &[], &["php"]),
    workspace_only("r", &["rscript"], &["r"]),
    workspace_only("rust", &[], &["rs"]),
    workspace_only("swift", &[], &["swift"]),
    workspace_only("tcl", &[], &["tcl"]),
    workspace_only("zig", &[], &["zig"]),
    workspace_only("zsh", &[], &["zsh"]),
];

impl Language {
    pub(crate) fn all() -> &'static [Self] {
        LANGUAGES
    }

    pub(crate) fn default() -> &'static Self {
        &LANGUAGES[0]
    }

    /// Looks up a name or an alias, in any case. The error is the nearest language.
    pub(crate) fn named(name: &str) -> Result<&'static Self, &'static Self> {
        let name: String = name.trim().chars().take(64).flat_map(char::to_lowercase).collect();
        let names = |language: &'static Self| language.aliases.iter().chain([&language.name]);
        let distance = |language: &&'static Self| {
            names(language).map(|known| strsim::damerau_levenshtein(known, &name)).min()
        };
        let exact = LANGUAGES.iter().find(|language| names(language).any(|known| *known == name));
        exact.ok_or_else(|| LANGUAGES.iter().min_by_key(distance).unwrap_or(Self::default()))
    }

    /// Whether its cells leave variables for the next.
    pub(crate) fn is_stateful(&self) -> bool {
        ![toolbox::AWK.name, toolbox::JQ.name].contains(&self.name)
    }

    pub(crate) fn of_file(path: &str) -> Option<&'static Self> {
        let extension = path.rsplit_once('.')?.1.to_lowercase();
        LANGUAGES.iter().find(|language| language.extensions.contains(&&*extension))
    }

    /// Each runtime, once, and each followed by its companions.
    pub(crate) fn runtimes() -> Vec<&'static dyn Runtime> {
        let mut runtimes: Vec<_> = LANGUAGES
            .iter()
            .filter_map(|language| Some(language.support.as_ref()?.runtime))
            .collect();
        runtimes.sort_by_key(|runtime| runtime.name());
        runtimes.dedup_by_key(|runtime| runtime.name());
        let with_companions =
            |runtime: &'static dyn Runtime| [&[runtime], runtime.companions()].concat();
        runtimes.into_iter().flat_map(with_companions).collect()
    }
}
