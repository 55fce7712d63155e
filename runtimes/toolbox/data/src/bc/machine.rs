//! Runs a bc program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use super::number::Number;
use super::printer::Printer;
use super::syntax::{Expression, Function, Local, Place, Statement};
use crate::files::Output;

/// What leaves a statement early.
pub enum Stop {
    Break,
    Continue,
    Return(Number),
    Halt,
    Error(String),
    Output(io::Error),
}

impl From<&str> for Stop {
    fn from(message: &str) -> Self {
        Self::Error(message.into())
    }
}

type Run<T> = Result<T, Stop>;
type Array = Rc<RefCell<BTreeMap<i32, Number>>>;

/// A place whose index has been evaluated.
enum Location<'a> {
    Variable(&'a str),
    Element(Array, i32),
}

/// The value that a call gives to a name, or that it hides meanwhile.
enum Binding<'a> {
    Variable(&'a str, Number),
    Array(&'a str, Array),
}

pub struct Machine<'a> {
    pub printer: Printer<'a>,
    variables: BTreeMap<String, Number>,
    arrays: BTreeMap<String, Array>,
    functions: BTreeMap<String, Rc<Function>>,
    scale: u32,
    input_base: u32,
    output_base: u32,
    /// Inside a function, constants keep the base that it was called with.
    base_of_call: Option<u32>,
}

impl<'a> Machine<'a> {
    pub fn new(output: &'a mut Output) -> Self {
        Self {
            printer: Printer::new(output),
            variables: BTreeMap::new(),
            arrays: BTreeMap::new(),
            functions: BTreeMap::new(),
            scale: 0,
            input_base: 10,
            output_base: 10,
            base_of_call: None,
        }
    }

    pub fn block(&mut self, statements: &[Statement]) -> Run<()> {
        statements.iter().try_for_each(|statement| self.execute(statement))
    }

    fn execute(&mut self, statement: &Statement) -> Run<()> {
        match statement {
            Statement::Show(expression) if self.has_value_to_show(expression) => {
                self.print(expression, "\n")
            }
            Statement::Print(expression) => self.print(expression, ""),
            Statement::Show(it) | Statement::Evaluate(it) => self.evaluate(it).map(drop),
            Statement::Text(text) => self.printer.print(text).map_err(Stop::Output),
            Statement::Block(statements) => self.block(statements),
            Statement::If(condition, body, _) if self.holds(condition)? => self.execute(body),
            Statement::If(_, _, other) => other.as_ref().map_or(Ok(()), |it| self.execute(it)),
            Statement::Loop { condition, step, body } => {
                while condition.as_ref().map_or(Ok(true), |it| self.holds(it))? {
                    match self.execute(body) {
                        Err(Stop::Break) => break,
                        Err(Stop::Continue) => {}
                        other => other?,
                    }
                    step.as_ref().map(|step| self.evaluate(step)).transpose()?;
                }
                Ok(())
            }
            Statement::Break => Err(Stop::Break),
            Statement::Continue => Err(Stop::Continue),
            Statement::Return(None) => Err(Stop::Return(0.into())),
            Statement::Return(Some(value)) => Err(Stop::Return(self.evaluate(value)?)),
            Statement::Halt => Err(Stop::Halt),
            Statement::Define(name, function) => {
                self.functions.insert(name.clone(), function.clone());
                Ok(())
            }
        }
    }

    fn has_value_to_show(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Call(name, _) => !self.functions.get(name).is_some_and(|it| it.is_void),
            other => !matches!(other, Expression::Assign(..)),
        }
    }

    fn print(&mut self, expression: &Expression, end: &str) -> Run<()> {
        let value = self.evaluate(expression)?;
        let text = value.text(self.output_base) + end;
        self.store(&Location::Variable("last"), value);
        self.printer.print(text.as_bytes()).map_err(Stop::Output)
    }

    fn holds(&mut self, condition: &Expression) -> Run<bool> {
        Ok(!self.evaluate(condition)?.is_zero())
    }

    fn evaluate(&mut self, expression: &Expression) -> Run<Number> {
        Ok(match expression {
            Expression::Digits(it) => {
                Number::parse(it, self.base_of_call.unwrap_or(self.input_base))
            }
            Expression::Read(place) => self.locate(place).map(|location| self.load(&location))?,
            Expression::Array(_) => return Err("an array is used as a number".into()),
            Expression::Negative(inner) => self.evaluate(inner)?.negated(),
            Expression::Not(inner) => truth(!self.holds(inner)?),
            Expression::Bracketed(inner) => self.evaluate(inner)?,
            Expression::Binary("&&", a, b) => truth(self.holds(a)? && self.holds(b)?),
            Expression::Binary("||", a, b) => truth(self.holds(a)? | self.holds(b)?),
            Expression::Binary(operator, a, b) => {
                let (a, b) = (self.evaluate(a)?, self.evaluate(b)?);
                self.apply(operator, &a, b)?
            }
            Expression::Assign(place, operator, value) => {
                let location = self.locate(place)?;
                let (old, value) = (self.load(&location), self.evaluate(value)?);
                let new =
                    if operator.is_empty() { value } else { self.apply(operator, &old, value)? };
                self.store(&location, new.clone());
                new
            }
            Expression::Step { place, operator, gives_new } => {
                let location = self.locate(place)?;
                let old = self.load(&location);
                let new = self.apply(operator, &old, 1.into())?;
                self.store(&location, new.clone());
                if *gives_new { new } else { old }
            }
            Expression::Call(name, arguments) => match (&name[..], &arguments[..]) {
                ("sqrt", [value]) => self.evaluate(value)?.square_root(self.scale)?,
                ("length", [value]) => self.evaluate(value)?.length().into(),
                ("scale", [value]) => self.evaluate(value)?.scale.into(),
                _ => self.call(name, arguments)?,
            },
        })
    }

    fn apply(&self, operator: &str, a: &Number, b: Number) -> Run<Number> {
        Ok(match operator {
            "+" => a.plus(&b),
            "-" => a.plus(&b.negated()),
            "*" => a.times(&b, self.scale),
            "/" => a.over(&b, self.scale)?,
            "%" => a.modulo(&b, self.scale)?,
            "^" => a.power(&b, self.scale)?,
            "<" => truth(a.compare(&b).is_lt()),
            "<=" => truth(a.compare(&b).is_le()),
            ">" => truth(a.compare(&b).is_gt()),
            ">=" => truth(a.compare(&b).is_ge()),
            "==" => truth(a.compare(&b).is_eq()),
            _ => truth(a.compare(&b).is_ne()),
        })
    }

    fn array(&mut self, name: &str) -> &mut Array {
        self.arrays.entry(name.into()).or_default()
    }

    fn locate<'p>(&mut self, place: &'p Place) -> Run<Location<'p>> {
        Ok(match place {
            Place::Variable(name) => Location::Variable(name),
            Place::Element(name, index) => {
                let index = self.evaluate(index)?.whole().filter(|index| *index >= 0);
                Location::Element(self.array(name).clone(), index.ok_or("subscript out of bounds")?)
            }
        })
    }

    fn load(&self, location: &Location) -> Number {
        match location {
            Location::Variable("scale") => self.scale.into(),
            Location::Variable("ibase") => self.input_base.into(),
            Location::Variable("obase") => self.output_base.into(),
            Location::Variable(name) => self.variables.get(*name).cloned().unwrap_or_default(),
            Location::Element(array, index) => {
                array.borrow().get(index).cloned().unwrap_or_default()
            }
        }
    }

    fn store(&mut self, location: &Location, value: Number) {
        let setting = |name: &str, least: i32, most: i32| {
            let asked = value.whole().unwrap_or(i32::MAX);
            let allowed = asked.clamp(least, most);
            if allowed != asked {
                eprintln!("Runtime warning: {name} is out of range, and is set to {allowed}");
            }
            allowed.unsigned_abs()
        };
        match location {
            Location::Variable(name @ "scale") => self.scale = setting(name, 0, i32::MAX),
            Location::Variable(name @ "ibase") => self.input_base = setting(name, 2, 36),
            Location::Variable(name @ "obase") => self.output_base = setting(name, 2, i32::MAX),
            Location::Variable(name) => drop(self.variables.insert((*name).into(), value)),
            Location::Element(array, index) => drop(array.borrow_mut().insert(*index, value)),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Run<Number> {
        let function = self.functions.get(name).cloned();
        let function =
            function.ok_or_else(|| Stop::Error(format!("Function {name} not defined.")))?;
        if arguments.len() != function.parameters.len() {
            return Err("Parameter number mismatch".into());
        }
        let mut bindings = Vec::new();
        for pair in function.parameters.iter().zip(arguments) {
            bindings.push(match pair {
                (Local::Variable(name), value) => Binding::Variable(name, self.evaluate(value)?),
                (Local::Array(name), Expression::Array(source)) => {
                    Binding::Array(name, Rc::new(RefCell::clone(self.array(source))))
                }
                (Local::SharedArray(name), Expression::Array(source)) => {
                    Binding::Array(name, self.array(source).clone())
                }
                _ => return Err("Parameter type mismatch".into()),
            });
        }
        bindings.extend(function.automatic.iter().map(|local| match local {
            Local::Variable(name) => Binding::Variable(name, 0.into()),
            Local::Array(name) | Local::SharedArray(name) => Binding::Array(name, Array::default()),
        }));
        bindings.iter_mut().for_each(|binding| self.exchange(binding));
        let outer_base = self.base_of_call.replace(self.input_base);
        let ended = self.block(&function.body);
        self.base_of_call = outer_base;
        bindings.iter_mut().rev().for_each(|binding| self.exchange(binding));
        match ended {
            Err(Stop::Return(value)) => Ok(value),
            other => other.map(|()| 0.into()),
        }
    }

    /// Names are bound dynamically: a function sees the locals of its callers.
    fn exchange(&mut self, binding: &mut Binding) {
        match binding {
            Binding::Variable(name, value) => {
                std::mem::swap(self.variables.entry((*name).into()).or_default(), value);
            }
            Binding::Array(name, array) => std::mem::swap(self.array(name), array),
        }
    }
}

fn truth(holds: bool) -> Number {
    u32::from(holds).into()
}
