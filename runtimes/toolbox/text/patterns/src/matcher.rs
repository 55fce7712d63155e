//! Lets ripgrep's searcher and printer use a [`Regex`].

use grep_matcher::{Captures, LineMatchKind, LineTerminator, Match, Matcher};
use regex_automata::Input;

use crate::{Error, Groups, Regex};

#[derive(Debug, Clone)]
pub struct Found(Groups);

impl Captures for Found {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, index: usize) -> Option<Match> {
        self.0.get(index)?.as_ref().map(|group| Match::new(group.start, group.end))
    }
}

impl Matcher for Regex {
    type Captures = Found;
    type Error = Error;

    fn find_at(&self, text: &[u8], start: usize) -> Result<Option<Match>, Error> {
        Ok(Self::find_at(self, text, start)?.map(|found| Match::new(found.start, found.end)))
    }

    fn is_match(&self, text: &[u8]) -> Result<bool, Error> {
        Self::is_match(self, text)
    }

    fn new_captures(&self) -> Result<Found, Error> {
        Ok(Found(vec![None; self.group_count()]))
    }

    fn capture_count(&self) -> usize {
        self.group_count()
    }

    fn capture_index(&self, name: &str) -> Option<usize> {
        self.group_named(name)
    }

    fn captures_at(&self, text: &[u8], start: usize, found: &mut Found) -> Result<bool, Error> {
        Ok(self.groups_at(text, start, &mut found.0)?.is_some())
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.for_many_lines().map(|_| LineTerminator::byte(b'\n'))
    }

    fn find_candidate_line(&self, lines: &[u8]) -> Result<Option<LineMatchKind>, Error> {
        let Some(automata) = self.for_many_lines() else {
            return Ok(Some(LineMatchKind::Candidate(0)));
        };
        let input = Input::new(lines).earliest(true);
        let sieve = self.sieve();
        let end = sieve.unwrap_or(automata).search_half(&input).map(|end| end.offset());
        // There is no empty line after the last one.
        let end = end.filter(|end| *end < lines.len() || !lines.ends_with(b"\n"));
        Ok(end.map(if sieve.is_some() {
            LineMatchKind::Candidate
        } else {
            LineMatchKind::Confirmed
        }))
    }
}
