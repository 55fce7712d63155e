//! oxc works out an enum's values as it compiles, and `B = A + A, C = B + B` doubles a string with
//! each member. This refuses that before it starts.

use std::collections::HashMap;

use oxc_ast::ast::{IdentifierName, IdentifierReference, Program, StringLiteral, TSEnumMember};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Problem;

const LARGEST_TOTAL: u64 = 16 << 20;

pub(super) fn check_growth(source: &str, program: &Program<'_>) -> Result<(), Problem> {
    let mut sizes = Sizes::default();
    sizes.visit_program(program);
    sizes
        .excess
        .map_or(Ok(()), |at| Err(Problem::at(source, at, "this enum's values are too large")))
}

/// Upper bounds on the length of values as text.
#[derive(Default)]
struct Sizes {
    by_name: HashMap<String, u64>,
    /// Of the member being visited.
    current: u64,
    total: u64,
    excess: Option<u32>,
}

impl Sizes {
    fn mention(&mut self, name: &str) {
        self.current = self.current.saturating_add(self.by_name.get(name).copied().unwrap_or(0));
    }
}

impl<'a> Visit<'a> for Sizes {
    fn visit_ts_enum_member(&mut self, member: &TSEnumMember<'a>) {
        let Some(value) = &member.initializer else { return };
        self.current = value.span().size().into();
        self.visit_expression(value);
        let size = self.by_name.entry(member.id.static_name().to_string()).or_default();
        *size = self.current.max(*size);
        self.total = self.total.saturating_add(self.current);
        if self.total > LARGEST_TOTAL {
            self.excess.get_or_insert(member.span.start);
        }
    }

    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.mention(&identifier.name);
    }

    fn visit_identifier_name(&mut self, identifier: &IdentifierName<'a>) {
        self.mention(&identifier.name);
    }

    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        self.mention(&literal.value);
    }
}
