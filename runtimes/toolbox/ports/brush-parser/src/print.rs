//! Prints commands as bash does. `export -f` passes this text on, so it must parse to the same
//! function, which brush's own text does not if there is a here-document.

use std::fmt::Display;

use crate::ast::*;

#[derive(Default)]
struct Printer<'a> {
    text: String,
    depth: usize,
    /// The here-documents that follow the current line.
    documents: Vec<&'a IoHereDocument>,
}

/// What follows the name and its parentheses.
pub fn function_body(body: &FunctionBody) -> String {
    let mut printer = Printer::default();
    printer.body(body);
    printer.end_documents();
    printer.text
}

pub fn and_or(list: &AndOrList) -> String {
    let mut printer = Printer::default();
    printer.and_or(list);
    printer.text
}

pub fn command(command: &Command) -> String {
    let mut printer = Printer::default();
    printer.command(command);
    printer.text
}

impl<'a> Printer<'a> {
    fn put(&mut self, text: impl Display) {
        self.text += &text.to_string();
    }

    fn end_documents(&mut self) {
        for document in std::mem::take(&mut self.documents) {
            let start = if self.text.ends_with('\n') { "" } else { "\n" };
            let tag = crate::unquote_str(&document.here_end.value);
            self.put(format_args!("{start}{}{tag}\n", document.doc));
        }
    }

    fn line(&mut self, text: impl Display) {
        self.end_documents();
        self.put(format_args!("\n{}{text}", "    ".repeat(self.depth)));
    }

    fn semicolon(&mut self) {
        if self.documents.is_empty() && !self.text.ends_with(" &") {
            self.put(';');
        }
    }

    fn list(&mut self, list: &'a CompoundList) {
        for (index, CompoundListItem(item, separator)) in list.0.iter().enumerate() {
            if index > 0 && self.text.ends_with(" &") {
                self.put(' ');
            } else if index > 0 {
                self.semicolon();
                self.line("");
            }
            self.and_or(item);
            if matches!(separator, SeparatorOperator::Async) {
                self.put(" &");
            }
        }
    }

    fn indented(&mut self, list: &'a CompoundList) {
        self.depth += 1;
        self.line("");
        self.list(list);
        self.depth -= 1;
    }

    /// The list in a loop or a branch, and the word that closes it.
    fn block(&mut self, list: &'a CompoundList, closing: &str) {
        self.indented(list);
        self.semicolon();
        self.line(closing);
    }

    fn condition(&mut self, opening: &str, list: &'a CompoundList, closing: &str) {
        self.put(opening);
        self.list(list);
        self.semicolon();
        if self.documents.is_empty() {
            self.put(format_args!(" {closing}"))
        } else {
            self.line(closing)
        }
    }

    fn and_or(&mut self, list: &'a AndOrList) {
        for (index, (operator, pipeline)) in list.iter().enumerate() {
            if index > 0 {
                self.put(if operator == PipelineOperator::And { " && " } else { " || " });
            }
            if let Some(timed) = &pipeline.timed {
                self.put(format_args!("{timed} "));
            }
            self.put(if pipeline.bang { "! " } else { "" });
            for (index, command) in pipeline.seq.iter().enumerate() {
                self.put(if index > 0 { " | " } else { "" });
                self.command(command);
            }
        }
    }

    fn command(&mut self, command: &'a Command) {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.compound(compound);
                self.redirects(redirects);
            }
            Command::ExtendedTest(test, redirects) => {
                self.put(format_args!("[[ {test} ]]"));
                self.redirects(redirects);
            }
            Command::Function(function) => {
                self.put(format_args!("function {} () ", function.fname));
                self.line("");
                self.body(&function.body);
            }
        }
    }

    fn body(&mut self, FunctionBody(compound, redirects): &'a FunctionBody) {
        self.put("{ ");
        if let CompoundCommand::BraceGroup(group) = compound {
            self.indented(&group.list);
            self.line('}');
            self.redirects(redirects);
        } else {
            self.depth += 1;
            self.line("");
            self.compound(compound);
            self.redirects(redirects);
            self.depth -= 1;
            self.line('}');
        }
    }

    fn simple(&mut self, command: &'a SimpleCommand) {
        let before = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let after = command.suffix.iter().flat_map(|suffix| &suffix.0);
        let word = |item: &CommandPrefixOrSuffixItem| {
            (!matches!(item, CommandPrefixOrSuffixItem::IoRedirect(_))).then(|| item.to_string())
        };
        let words = (before.clone().filter_map(word))
            .chain(command.word_or_name.iter().map(Word::flatten))
            .chain(after.clone().filter_map(word));
        self.put(words.collect::<Vec<_>>().join(" "));
        for item in before.chain(after) {
            if let CommandPrefixOrSuffixItem::IoRedirect(redirect) = item {
                self.redirect(redirect);
            }
        }
    }

    fn redirects(&mut self, redirects: &'a Option<RedirectList>) {
        redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
    }

    fn redirect(&mut self, redirect: &'a IoRedirect) {
        let number = |number: Option<IoFd>| {
            let name = number.and_then(crate::script::descriptor_name).map(|n| format!("{{{n}}}"));
            name.or(number.map(|number| number.to_string())).unwrap_or_default()
        };
        let text = match redirect {
            IoRedirect::File(fd, kind @ IoFileRedirectKind::DuplicateInput, target) => {
                format!("{}{kind}{target}", number(fd.or(Some(0))))
            }
            IoRedirect::File(fd, kind @ IoFileRedirectKind::DuplicateOutput, target) => {
                format!("{}{kind}{target}", number(fd.or(Some(1))))
            }
            IoRedirect::File(fd, kind, target) => format!("{}{kind} {target}", number(*fd)),
            IoRedirect::HereString(fd, word) => format!("{}<<< {word}", number(*fd)),
            IoRedirect::HereDocument(fd, document) => {
                self.documents.push(document);
                let dash = if document.remove_tabs { "-" } else { "" };
                format!("{}<<{dash}{}", number(*fd), document.here_end)
            }
            IoRedirect::OutputAndError(..) => redirect.to_string(),
        };
        self.put(format_args!(" {text}"));
    }

    fn compound(&mut self, command: &'a CompoundCommand) {
        match command {
            CompoundCommand::Arithmetic(arithmetic) => {
                self.put(format_args!("(( {} ))", arithmetic.expr));
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                let parts = [&clause.initializer, &clause.condition, &clause.updater];
                let parts = parts.map(|part| part.as_ref().map_or("", |part| &part.value));
                self.put(format_args!("for (({}))", parts.join("; ")));
                self.line("do");
                self.block(&clause.body.list, "done");
            }
            CompoundCommand::BraceGroup(group) => {
                self.put("{ ");
                self.indented(&group.list);
                self.line('}');
            }
            CompoundCommand::Subshell(subshell) => {
                self.put("( ");
                self.list(&subshell.list);
                if self.documents.is_empty() { self.put(" )") } else { self.line(')') }
            }
            CompoundCommand::ForClause(clause) => {
                let keyword = if clause.is_select { "select" } else { "for" };
                let words =
                    clause.values.as_deref().map_or("\"$@\"".into(), |all| joined(all, " "));
                self.put(format_args!("{keyword} {} in {words};", clause.variable_name));
                self.line("do");
                self.block(&clause.body.list, "done");
            }
            CompoundCommand::CaseClause(clause) => {
                self.put(format_args!("case {} in ", clause.value));
                self.depth += 1;
                for case in &clause.cases {
                    self.line(joined(&case.patterns, " | ") + ")");
                    match &case.cmd {
                        Some(list) => self.indented(list),
                        None => self.put('\n'),
                    }
                    self.line(&case.post_action);
                }
                self.depth -= 1;
                self.line("esac");
            }
            CompoundCommand::IfClause(clause) => {
                self.branches(
                    &clause.condition,
                    &clause.then,
                    clause.elses.as_deref().unwrap_or(&[]),
                );
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let is_while = matches!(command, CompoundCommand::WhileClause(_));
                self.condition(if is_while { "while " } else { "until " }, &clause.0, "do");
                self.block(&clause.1.list, "done");
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.put("coproc ");
                coprocess.name.iter().for_each(|name| self.put(format_args!("{name} ")));
                self.command(&coprocess.body);
            }
        }
    }

    /// bash prints an `elif` as an `if` inside an `else`.
    fn branches(
        &mut self,
        condition: &'a CompoundList,
        then: &'a CompoundList,
        rest: &'a [ElseClause],
    ) {
        self.condition("if ", condition, "then");
        self.block(then, if rest.is_empty() { "fi" } else { "else" });
        match rest {
            [] => {}
            [ElseClause { condition: None, body }, ..] => self.block(body, "fi"),
            [ElseClause { condition: Some(condition), body }, rest @ ..] => {
                self.depth += 1;
                self.line("");
                self.branches(condition, body, rest);
                self.depth -= 1;
                self.semicolon();
                self.line("fi");
            }
        }
    }
}

fn joined(words: &[Word], separator: &str) -> String {
    words.iter().map(Word::flatten).collect::<Vec<_>>().join(separator)
}
