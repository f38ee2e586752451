//! The values that go into a statement.

use sengi_core::error::{argument_error, throw_new};
use sengi_core::value::numeric;
use sengi_core::{Array, Object, Str, Throws, Value};
use sengi_mysql::{Argument, Error, Prepared};

use super::{Statement, ready};
use crate::{argument, not_empty, not_negative};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Float,
    Text,
    /// Only what `send_long_data` has sent counts.
    Blob {
        is_sent: bool,
    },
}

#[derive(Clone)]
pub struct Input {
    /// A reference, if it is from `bind_param`.
    pub stored: Value,
    kind: Kind,
}

impl Input {
    fn argument(&self) -> Throws<Argument> {
        let value = self.stored.dereferenced();
        Ok(match self.kind {
            Kind::Blob { is_sent: true } => Argument::AlreadySent,
            Kind::Blob { is_sent: false } => Argument::Blob(Str::default()),
            _ if value.is_null() => Argument::Null,
            // The server makes more of a large number's digits than a cast would.
            Kind::Int if value.as_int().is_none() && !numeric::fits_int(value.to_float()?) => {
                Argument::Text(value.to_str()?)
            }
            Kind::Int => Argument::Int(value.to_int()?),
            Kind::Float => Argument::Float(value.to_float()?),
            Kind::Text => Argument::Text(value.to_str()?),
        })
    }
}

impl Statement {
    /// For one run.
    pub(super) fn arguments(&self) -> Throws<Vec<Argument>> {
        let inputs = self.inputs.borrow().clone();
        let arguments = inputs.iter().map(Input::argument).collect::<Throws<_>>()?;
        self.forget_long_data();
        Ok(arguments)
    }

    pub(super) fn forget_long_data(&self) {
        for input in self.inputs.borrow_mut().iter_mut() {
            if let Kind::Blob { is_sent } = &mut input.kind {
                *is_sent = false;
            }
        }
    }

    /// `number` is that of the argument that holds the values.
    pub(super) fn bind_values(&self, prepared: &Prepared, values: &Array, number: usize) -> Throws<()> {
        let (wanted, given) = (prepared.parameter_count, values.len());
        if !values.is_list() {
            return Err(argument_error(number, "must be a list array"));
        }
        if given != wanted {
            return Err(argument_error(
                number,
                format_args!("must consist of exactly {wanted} elements, {given} present"),
            ));
        }
        self.inputs.replace(values.values().map(|stored| Input { stored, kind: Kind::Text }).collect());
        Ok(())
    }

    fn bind_variables(&self, prepared: &Prepared, types: &[u8], variables: &[Value]) -> Throws<()> {
        not_empty(types, 1)?;
        if types.len() != variables.len() {
            let message =
                "The number of elements in the type definition string must match the number of bind variables";
            return Err(throw_new("ArgumentCountError", message));
        }
        if types.len() != prepared.parameter_count {
            let message = "The number of variables must match the number of parameters in the prepared statement";
            return Err(throw_new("ArgumentCountError", message));
        }
        let input = |(letter, variable): (&u8, &Value)| {
            let kind = match letter {
                b'i' => Kind::Int,
                b'd' => Kind::Float,
                b's' => Kind::Text,
                b'b' => Kind::Blob { is_sent: false },
                _ => {
                    return Err(argument_error(
                        argument(1),
                        r#"must only contain the "b", "d", "i", "s" type specifiers"#,
                    ));
                }
            };
            Ok(Input { stored: variable.clone(), kind })
        };
        self.inputs.replace(types.iter().zip(variables).map(input).collect::<Throws<_>>()?);
        Ok(())
    }

    fn send_long_data(&self, prepared: &Prepared, index: usize, data: &[u8]) -> sengi_mysql::Result<()> {
        match self.inputs.borrow_mut().get_mut(index) {
            Some(Input { kind: Kind::Blob { is_sent }, .. }) => {
                self.finish()?;
                prepared.send_long_data(index as u16, data).map(|()| *is_sent = true)
            }
            Some(_) => Err(Error::new(Error::NOT_LONG_DATA, "Not long data")),
            None => Err(Error::new(Error::INVALID_PARAMETER, "Invalid parameter number")),
        }
    }
}

both_forms! {
    "mysqli_stmt" as "statement";

    #[forms("mysqli_stmt_bind_param", "mysqli_stmt::bind_param")]
    fn bind_param(this: &Object, types: &Str, #[by_reference] vars: &[Value]) -> Throws<bool> {
        let (statement, prepared) = ready(this)?;
        statement.bind_variables(&prepared, types, vars).map(|()| true)
    }

    #[forms("mysqli_stmt_send_long_data", "mysqli_stmt::send_long_data")]
    fn send_long_data(this: &Object, param_num: i64, data: &Str) -> Throws<bool> {
        let (statement, prepared) = ready(this)?;
        let outcome = statement.send_long_data(&prepared, not_negative(param_num, 1)?, data);
        statement.error.0.replace(outcome.clone().err());
        Ok(outcome.is_ok())
    }
}
