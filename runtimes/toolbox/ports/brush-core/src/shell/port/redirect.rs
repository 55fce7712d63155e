//! Makes redirections in the table of descriptors. They last until the innermost `Scope` ends.

use std::fs::File;
use std::io;

use brush_parser::ast::{
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, RedirectList, Word,
};
use shell_support::descriptors::{self, Descriptor, Number};
use shell_support::{block_on, bytes, missing, reason};

use super::{Result, check_stop, fail};
use crate::{ExecutionParameters, Shell, ShellExtensions, expansion};

impl<SE: ShellExtensions> Shell<SE> {
    pub(super) fn redirect_all(
        &mut self,
        list: &Option<RedirectList>,
        params: &ExecutionParameters,
    ) -> Result<()> {
        list.iter()
            .flat_map(|list| &list.0)
            .try_for_each(|redirect| self.redirect(redirect, params))
    }

    pub(super) fn redirect(
        &mut self,
        redirect: &IoRedirect,
        params: &ExecutionParameters,
    ) -> Result<()> {
        match redirect {
            IoRedirect::OutputAndError(word, appends) => {
                let path = self.one_field(word, params)?;
                self.redirect_both(&path, if *appends { &Kind::Append } else { &Kind::Write })
            }
            IoRedirect::HereDocument(number, here) => {
                let text = match here.requires_expansion {
                    true => {
                        block_on(expansion::basic_expand_heredoc_word(self, params, &here.doc))?
                    }
                    false => here.doc.flatten(),
                };
                self.install(number.unwrap_or(0), Some(descriptors::pipe(&bytes::encode(&text))?.0))
            }
            IoRedirect::HereString(number, word) => {
                let text = block_on(expansion::basic_expand_word(self, params, word))? + "\n";
                self.install(number.unwrap_or(0), Some(descriptors::pipe(&bytes::encode(&text))?.0))
            }
            IoRedirect::File(number, kind, target) => {
                let reads = matches!(kind, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput);
                let number = number.unwrap_or((!reads).into());
                match target {
                    Target::Filename(word) => {
                        let path = self.one_field(word, params)?;
                        self.install(number, Some(self.open(&path, kind)?))
                    }
                    Target::Duplicate(word) => {
                        let source = self.one_field(word, params)?;
                        self.duplicate(number, &source)
                    }
                    other => self.duplicate(number, &other.to_string()),
                }
            }
        }
    }

    fn one_field(&mut self, word: &Word, params: &ExecutionParameters) -> Result<String> {
        let fields = <[_; 1]>::try_from(self.fields(&word.value, params)?);
        let [field] = fields.map_err(|_| fail(1, format!("{word}: ambiguous redirect")))?;
        Ok(field)
    }

    fn redirect_both(&mut self, path: &str, kind: &Kind) -> Result<()> {
        let file = self.open(path, kind)?;
        self.install(1, Some(file.clone()))?;
        self.install(2, Some(file))
    }

    fn duplicate(&mut self, number: Number, source: &str) -> Result<()> {
        if source == "-" {
            return self.install(number, None);
        }
        let moved = source.strip_suffix('-');
        match moved.unwrap_or(source).parse() {
            Ok(from) => {
                let copy = descriptors::require(from).map_err(|error| failure(source, &error))?;
                self.install(number, Some(copy))?;
                if moved.is_some() && from != number { self.install(from, None) } else { Ok(()) }
            }
            Err(_) if number == 1 => self.redirect_both(source, &Kind::Write),
            Err(_) => Err(fail(1, format!("{source}: ambiguous redirect"))),
        }
    }

    /// A descriptor that is named, as in `{log}>file`, outlasts its command.
    fn install(&mut self, number: Number, descriptor: Option<Descriptor>) -> Result<()> {
        match brush_parser::script::descriptor_name(number) {
            None => descriptors::redirect(number, descriptor),
            Some(name) if descriptor.is_some() => {
                let number = descriptors::unused(10..1024)?;
                self.assign_text(&name, number.to_string())?;
                descriptors::set(number, descriptor);
            }
            Some(name) => {
                let value =
                    self.fields(&format!("${{{name}}}"), &ExecutionParameters::default())?.concat();
                let number =
                    value.parse().map_err(|_| fail(1, format!("{name}: ambiguous redirect")))?;
                descriptors::redirect(number, None);
            }
        }
        Ok(())
    }

    pub fn open(&self, path: &str, kind: &Kind) -> Result<Descriptor> {
        check_stop()?;
        if let Some(number) = descriptors::named_by(path) {
            let absent = || failure(path, &io::Error::from_raw_os_error(posix::host::ENOENT));
            return descriptors::get(number).ok_or_else(absent);
        } else if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") {
            return Err(fail(1, format!("{path}: this sandbox has {}", missing::network())));
        }
        let (file, mut options) = (self.absolute_path(path), File::options());
        let protects = self.options.disallow_overwriting_regular_files_via_output_redirection;
        match kind {
            Kind::Read => options.read(true),
            Kind::ReadAndWrite => options.read(true).write(true).create(true),
            Kind::Append => options.append(true).create(true),
            Kind::Write if protects && file.is_file() => {
                return Err(fail(1, format!("{path}: cannot overwrite existing file")));
            }
            _ => options.write(true).create(true).truncate(true),
        };
        options.open(file).map(Descriptor::new).map_err(|error| failure(path, &error))
    }
}

fn failure(subject: &str, error: &io::Error) -> crate::Error {
    fail(1, format!("{subject}: {}", reason(error)))
}
