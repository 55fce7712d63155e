//! Turns a word into fields: braces, splitting, and the names of files.

use brush_parser::word::{self, WordPiece};
use shell_support::fields::{Splitter, Step};
use shell_support::{block_on, bytes, glob, pattern};

use super::{ExpansionPiece, WordExpander, WordField};
use crate::port::{Result, fail};
use crate::{ErrorKind, ShellExtensions, braceexpansion};

impl<SE: ShellExtensions> WordExpander<'_, SE> {
    /// Expands braces, then each word that they give, and splits only what has been substituted.
    pub(super) fn expand_to_fields(&mut self, text: &str) -> Result<Vec<String>> {
        let is_special = |c: char| "$`\\'\"~{*?[(".contains(c);
        if !text.is_empty() && (text == "[" || !text.contains(is_special)) {
            return Ok(vec![text.into()]);
        }
        let has_braces = self.shell.options().perform_brace_expansion
            && (text.contains(',') || text.contains(".."))
            && super::may_contain_braces_to_expand(text);
        let braces =
            has_braces.then(|| word::parse_brace_expansions(text, &self.parser_options).ok());
        let words = match braces.flatten().flatten() {
            Some(parts) => {
                Vec::from_iter(braceexpansion::generate_and_combine_brace_expansions(parts))
            }
            None => vec![text.into()],
        };
        let mut fields = Vec::new();
        for word in words {
            for field in self.split(&word)? {
                self.add_paths(field, &mut fields)?;
            }
        }
        Ok(fields)
    }

    fn split(&mut self, text: &str) -> Result<Vec<WordField>> {
        let mut expansions = Vec::new();
        for word::WordPieceWithSource { piece, .. } in word::parse(text, &self.parser_options)? {
            let is_written = matches!(piece, WordPiece::Text(_));
            if let WordPiece::Text(text) = &piece
                && !self.shell.options().extended_globbing
                && ["?(", "*(", "+(", "@(", "!("].iter().any(|group| text.contains(group))
            {
                let message = format!("syntax error near `{text}': it needs `shopt -s extglob`");
                return Err(fail(2, message));
            }
            expansions.push((is_written, block_on(self.expand_word_piece(piece))?));
        }
        let ifs = self.shell.ifs();
        let mut splitter = Splitter::new(&ifs);
        let (mut fields, mut field) = (Vec::new(), WordField::new());
        for (is_written, expansion) in expansions {
            for (index, WordField(pieces)) in expansion.fields.into_iter().enumerate() {
                if index > 0 && splitter.next_element() {
                    fields.push(std::mem::take(&mut field));
                }
                for piece in pieces {
                    let (ExpansionPiece::Splittable(text), false) = (&piece, is_written) else {
                        splitter.keep();
                        field.0.push(piece);
                        continue;
                    };
                    for character in text.chars() {
                        match (splitter.step(character), field.0.last_mut()) {
                            (Step::Keep, Some(ExpansionPiece::Splittable(last))) => {
                                last.push(character)
                            }
                            (Step::Keep, _) => {
                                field.0.push(ExpansionPiece::Splittable(character.into()))
                            }
                            (Step::End, _) => fields.push(std::mem::take(&mut field)),
                            (Step::Skip, _) => {}
                        }
                    }
                }
            }
        }
        fields.extend(splitter.finish().then_some(field));
        Ok(fields)
    }

    fn add_paths(&self, field: WordField, fields: &mut Vec<String>) -> Result<()> {
        let options = self.shell.options();
        let is_wild = |piece: &ExpansionPiece| matches!(piece, ExpansionPiece::Splittable(text) if text.contains(['*', '?', '[', '(']));
        let mut paths = None;
        if !options.disable_filename_globbing && field.0.iter().any(is_wild) {
            shell_support::locale::set(self.shell.is_c_locale());
            let ignored = self.shell.env_str("GLOBIGNORE").unwrap_or_default();
            let settings = glob::Options {
                extglob: options.extended_globbing,
                nocaseglob: options.case_insensitive_pathname_expansion,
                dotglob: options.glob_matches_dotfiles || !ignored.is_empty(),
                globstar: options.enable_star_star_glob,
            };
            let text = crate::patterns::Pattern::from(field.clone()).text();
            paths = glob::expand(&text, bytes::to_os(self.shell.working_dir()).as_ref(), settings);
            for ignored in ignored.split(':').filter(|ignored| !ignored.is_empty()) {
                let pattern = pattern::Pattern::new(ignored, settings.extglob, false);
                let depth = |path: &str| path.matches('/').count();
                for paths in &mut paths {
                    paths.retain(|path| depth(path) != depth(ignored) || !pattern.matches(path));
                }
            }
        }
        match paths {
            Some(paths) if paths.is_empty() && options.fail_expansion_on_globs_without_match => {
                return Err(ErrorKind::NoMatch(field.into()).into());
            }
            Some(paths) if !paths.is_empty() || options.expand_non_matching_patterns_to_null => {
                fields.extend(paths);
            }
            _ => fields.push(field.into()),
        }
        Ok(())
    }
}
