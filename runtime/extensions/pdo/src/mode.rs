//! Fetch modes, and the arguments that each takes.

use sengi_core::error::{
    argument_count_error, argument_error, argument_mismatch, argument_type_error, deprecated, throw_new, type_error,
};
use sengi_core::{Array, Callable, Class, Object, Thrown, Throws, Tracer, Value, stack};

pub const FETCH_DEFAULT: i64 = 0;
pub const FETCH_LAZY: i64 = 1;
pub const FETCH_ASSOC: i64 = 2;
pub const FETCH_NUM: i64 = 3;
pub const FETCH_BOTH: i64 = 4;
pub const FETCH_OBJ: i64 = 5;
pub const FETCH_BOUND: i64 = 6;
pub const FETCH_COLUMN: i64 = 7;
pub const FETCH_CLASS: i64 = 8;
pub const FETCH_INTO: i64 = 9;
pub const FETCH_FUNC: i64 = 10;
pub const FETCH_NAMED: i64 = 11;
pub const FETCH_KEY_PAIR: i64 = 12;

pub const FETCH_GROUP: i64 = 1 << 5;
pub const FETCH_UNIQUE: i64 = 1 << 6;
pub const FETCH_CLASSTYPE: i64 = 1 << 7;
pub const FETCH_PROPS_LATE: i64 = 1 << 8;
pub const FETCH_SERIALIZE: i64 = 1 << 9;

const SHAPE_MASK: i64 = 0xf;

/// What a mode's arguments say.
#[derive(Clone, Default)]
pub enum Target {
    #[default]
    None,
    Column(usize),
    /// With the constructor's arguments.
    Class(Class, Array),
    Object(Object),
    Function(Callable),
}

#[derive(Clone)]
pub struct Mode {
    pub bits: i64,
    pub target: Target,
}

/// Refuses what is no mode for one row.
pub fn verify(bits: i64, argument: usize) -> Throws<()> {
    if bits & SHAPE_MASK == FETCH_FUNC {
        return Err(argument_error(argument, "PDO::FETCH_FUNC can only be used with PDOStatement::fetchAll()"));
    }
    verify_flags(bits, argument)
}

fn verify_flags(bits: i64, argument: usize) -> Throws<()> {
    let shape = bits & SHAPE_MASK;
    if !(FETCH_LAZY..=FETCH_KEY_PAIR).contains(&shape) || !(0..=u32::MAX.into()).contains(&bits) {
        return Err(argument_error(argument, "must be a bitmask of PDO::FETCH_* constants"));
    }
    if shape != FETCH_CLASS && bits & (FETCH_CLASSTYPE | FETCH_PROPS_LATE | FETCH_SERIALIZE) != 0 {
        let flags = "PDO::FETCH_CLASSTYPE, PDO::FETCH_PROPS_LATE, or PDO::FETCH_SERIALIZE fetch flags";
        return Err(argument_error(
            argument,
            format_args!("cannot use {flags} with a fetch mode other than PDO::FETCH_CLASS"),
        ));
    }
    if bits & FETCH_SERIALIZE != 0 { deprecated("The PDO::FETCH_SERIALIZE mode is deprecated") } else { Ok(()) }
}

/// Flags alone go with the usual shape.
pub fn or_usual(bits: i64, usual: i64) -> i64 {
    if bits & SHAPE_MASK == FETCH_DEFAULT { bits | usual } else { bits }
}

fn wrong_count(expected: std::fmt::Arguments, given: usize) -> Thrown {
    throw_new("ArgumentCountError", format_args!("{}() expects {expected}, {given} given", stack::running_name()))
}

fn column(value: &Value, argument: usize) -> Throws<Target> {
    let column = value.as_int().ok_or_else(|| argument_mismatch(argument, "int", value))?;
    column.try_into().map(Target::Column).map_err(|_| argument_error(argument, "must be greater than or equal to 0"))
}

fn class(name: &Value, argument: usize) -> Throws<Class> {
    let name = name.as_str().ok_or_else(|| argument_mismatch(argument, "string", name))?;
    Class::find(name)?.ok_or_else(|| argument_type_error(argument, "must be a valid class"))
}

/// `argument` is the number of the class, which its arguments follow.
pub fn instances(class: Class, arguments: Option<&Value>, argument: usize) -> Throws<Target> {
    let arguments = match arguments.filter(|arguments| !arguments.is_null()) {
        Some(given) => given.as_array().cloned().ok_or_else(|| argument_mismatch(argument + 1, "?array", given))?,
        None => Array::new(),
    };
    if !arguments.is_empty() && class.method(b"__construct").is_none() {
        let problem = format_args!(
            "must be empty when class provided in argument #{argument} ($class) does not have a constructor"
        );
        return Err(argument_error(argument + 1, problem));
    }
    Ok(Target::Class(class, arguments))
}

impl Mode {
    pub fn plain(bits: i64) -> Mode {
        Mode { bits, target: Target::None }
    }

    pub fn shape(&self) -> i64 {
        self.bits & SHAPE_MASK
    }

    pub fn has(&self, flags: i64) -> bool {
        self.bits & flags != 0
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        match &self.target {
            Target::Class(_, arguments) => tracer.array(arguments),
            Target::Object(object) => tracer.object(object),
            Target::Function(function) => tracer.callable(function),
            Target::None | Target::Column(_) => {}
        }
    }

    /// For `setFetchMode` and `query`, where the mode has the number `argument`.
    pub fn lasting(bits: i64, usual: i64, argument: usize, arguments: &[Value]) -> Throws<Mode> {
        let mode = Mode::plain(or_usual(bits, usual));
        verify(mode.bits, argument)?;
        let refuse = |bound: &str, extra: usize| {
            let expected = format_args!("{bound} {} arguments for the fetch mode provided", argument + extra);
            Err(wrong_count(expected, argument + arguments.len()))
        };
        let target = match (bits & SHAPE_MASK, arguments) {
            (FETCH_COLUMN, [index]) => column(index, argument + 1)?,
            (FETCH_INTO, [object]) => {
                let unfit = || argument_mismatch(argument + 1, "object", object);
                Target::Object(object.as_object().cloned().ok_or_else(unfit)?)
            }
            (FETCH_COLUMN | FETCH_INTO, _) => return refuse("exactly", 1),
            (FETCH_CLASS, _) if !mode.has(FETCH_CLASSTYPE) => match arguments {
                [] => return refuse("at least", 1),
                [name] | [name, _] => instances(class(name, argument + 1)?, arguments.get(1), argument + 1)?,
                _ => return refuse("at most", 2),
            },
            (_, []) => Target::None,
            _ => return refuse("exactly", 0),
        };
        Ok(Mode { target, ..mode })
    }

    /// For `fetchAll`.
    pub fn for_all(bits: i64, usual: &Mode, arguments: &[Value]) -> Throws<Mode> {
        let mode = Mode::plain(or_usual(bits, usual.bits));
        verify_flags(mode.bits, 1)?;
        let given = arguments.len() + 1;
        let unusable =
            |name| argument_error(1, format_args!("PDO::{name} cannot be used with PDOStatement::fetchAll()"));
        let target = match (bits & SHAPE_MASK, arguments) {
            _ if mode.shape() == FETCH_LAZY => return Err(unusable("FETCH_LAZY")),
            _ if mode.shape() == FETCH_INTO => return Err(unusable("FETCH_INTO")),
            (FETCH_DEFAULT, []) => usual.target.clone(),
            (FETCH_CLASS, [_, _, _, ..]) => return Err(argument_count_error(given, 0, 3)),
            (FETCH_CLASS, _) => {
                let name = arguments.first().filter(|name| !name.is_null());
                instances(name.map_or(Ok(Class::builtin("stdClass")), |name| class(name, 2))?, arguments.get(1), 2)?
            }
            (FETCH_FUNC, [function]) if function.is_null() => {
                return Err(argument_type_error(2, "must be a callable, null given"));
            }
            (FETCH_FUNC, [function]) => Target::Function(Callable::resolve(function)?.map_err(type_error)?),
            (FETCH_FUNC, _) => return Err(wrong_count(format_args!("exactly 2 argument for PDO::FETCH_FUNC"), given)),
            (FETCH_COLUMN, [index]) => column(index, 2)?,
            (_, []) => Target::None,
            (FETCH_COLUMN, _) => {
                return Err(wrong_count(format_args!("at most 2 arguments for the fetch mode provided"), given));
            }
            _ => return Err(wrong_count(format_args!("exactly 1 argument for the fetch mode provided"), given)),
        };
        Ok(Mode { target, ..mode })
    }
}
