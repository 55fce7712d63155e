//! Changes values in place. Without this, `s = s x` in a loop takes quadratic time.

use super::ast::{Bi, Expr, StmtKind, VarRef, special};
use super::interp::{Cell, Elem, Interp, Loc, R};
use super::parser::walk_expr;
use super::value::Value;

fn first_part(chain: &Expr) -> &Expr {
    if let Expr::Concat(left, _) = chain { first_part(left) } else { chain }
}

fn changes_nothing(expression: &Expr) -> bool {
    let mut changes = false;
    walk_expr(expression, &mut |part| {
        changes |= match part {
            Expr::Builtin(function, _) => !matches!(
                function,
                Bi::Substr | Bi::Sprintf | Bi::Length | Bi::Tolower | Bi::Toupper
            ),
            Expr::Assign(..) | Expr::IncDec(..) | Expr::Getline(..) => true,
            other => matches!(other, Expr::Call(..) | Expr::Indirect(..)),
        }
    });
    !changes
}

/// Makes a statement of an expression.
pub(super) fn statement(expression: Expr) -> StmtKind {
    match &expression {
        Expr::Assign(target, None, chain)
            if matches!(**chain, Expr::Concat(..))
                && format!("{target:?}") == format!("{:?}", first_part(chain))
                && changes_nothing(chain) =>
        {
            StmtKind::Append(expression)
        }
        _ => StmtKind::Expr(expression),
    }
}

impl Interp {
    pub(super) fn text_of(&self, value: Value) -> String {
        match value {
            Value::Str(text) | Value::StrNum(text, _) => text,
            other => self.to_str(&other),
        }
    }

    /// The value at `location`, unless changing it must have other effects.
    pub(super) fn place(&mut self, location: &Loc) -> Option<&mut Value> {
        match location {
            Loc::Var(VarRef::Global(slot)) if *slot < special::COUNT => None,
            Loc::Var(variable) => match self.cell_mut(*variable) {
                Cell::Val(value) => Some(value),
                Cell::Arr(_) => None,
            },
            Loc::Elem(array, key) => match self.arrays[*array].as_mut()?.get_mut(key)? {
                Elem::Val(value) => Some(value),
                Elem::Arr(_) => None,
            },
            Loc::Field(_) => None,
        }
    }

    fn later_parts(&mut self, chain: &Expr) -> R<String> {
        let Expr::Concat(left, right) = chain else { return Ok(String::new()) };
        let (before, value) = (self.later_parts(left)?, self.eval(right)?);
        Ok(before + &self.text_of(value))
    }

    pub(super) fn append(&mut self, assignment: &Expr) -> R<()> {
        if let Expr::Assign(target, _, chain) = assignment {
            let location = self.resolve(target)?;
            if let Some(Value::Str(_)) = self.place(&location) {
                let addition = self.later_parts(chain)?;
                if let Some(Value::Str(text)) = self.place(&location) {
                    *text += &addition;
                }
                return Ok(());
            }
        }
        self.eval(assignment).map(drop)
    }
}
