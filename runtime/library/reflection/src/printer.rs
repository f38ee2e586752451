//! What the reflectors' `__toString` methods give. `Str::formatted` gets the bytes back that are not UTF-8.

mod literal;

use sengi_core::abi::declaration::{Annotations, ClassKind, DeclaredType, Initializer, Modifiers, Passing, Visibility};
use sengi_core::class::ClassConstant;
use sengi_core::constant::Constant;
use sengi_core::{Array, Class, Function, Key, Object, Raw, Str, Throws, Value, View, program};

use self::literal::literal;
use crate::members::{self, ReflectedClass};
use crate::parameter::ReflectedParameter;
use crate::property::ReflectedProperty;
use crate::routine::Routine;
use crate::{class_constant, modifiers, types};

const MEMBER_INDENT: &str = "    ";

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn doc(annotations: Option<&Annotations>, indent: &str) -> String {
    let comment = annotations.and_then(|annotations| annotations.doc_comment.as_ref());
    comment.map(|comment| format!("{indent}{}\n", Raw(comment))).unwrap_or_default()
}

/// Each with a space after it.
fn modifier_words(bits: i64) -> String {
    let words = modifiers::names(bits & !modifiers::VIRTUAL).chain(modifiers::names(bits & modifiers::VIRTUAL));
    words.flat_map(|word| [word, " "]).collect()
}

/// With a space after it.
fn type_word(declared: Option<&DeclaredType>) -> String {
    declared.map(|declared| types::spelled(declared) + " ").unwrap_or_default()
}

fn section(title: &str, members: &[String], separator: &str) -> String {
    format!("\n  - {title} [{}] {{\n{}  }}\n", members.len(), members.join(separator))
}

fn class_heading(reflected: &ReflectedClass) -> String {
    let (class, declaration) = (reflected.class, reflected.class.declaration());
    let noun = class.kind().to_string();
    let title = match reflected.object {
        Some(_) => "Object of class".to_owned(),
        None => noun[..1].to_uppercase() + &noun[1..],
    };
    let origin = class.extension().map_or("user".to_owned(), |extension| format!("internal:{extension}"));
    let has_hooks = class.properties().any(|property| ReflectedProperty::Declared(property).hooks().next().is_some());
    let mut text = doc(Some(&declaration.annotations), "");
    text += &format!("{title} [ <{origin}> {}", when(has_hooks || class.is_traversable(), "<iterateable> "));
    if class.kind() == ClassKind::Class {
        text += &modifier_words(members::modifier_bits(class));
    }
    text += &format!("{noun} {class}");
    text.extend(members::parent(class).map(|parent| format!(" extends {parent}")));
    text.extend(declaration.backing.as_ref().map(|backing| format!(": {backing}")));
    let interfaces: Vec<_> = members::visible(class.interfaces()).map(|interface| interface.to_string()).collect();
    if !interfaces.is_empty() {
        text += if class.kind() == ClassKind::Interface { " extends " } else { " implements " };
        text += &interfaces.join(", ");
    }
    text += " ] {\n";
    if !class.is_internal() {
        let (first, last) = declaration.lines;
        text += &format!("  @@ {} {first}-{last}\n", program::unit_path(declaration.unit));
    }
    text
}

pub fn class(reflected: &ReflectedClass) -> Throws<String> {
    let (mut cases, mut constants) = (Vec::new(), Vec::new());
    for member in members::constants(reflected.class) {
        match member.is_case() {
            true => cases.push(case(member)?),
            false => constants.push(constant(member, MEMBER_INDENT)?),
        }
    }
    let (mut static_properties, mut properties, mut dynamic_properties) = (Vec::new(), Vec::new(), Vec::new());
    for member in reflected.properties()? {
        let group = match member.declared() {
            Some(declared) if declared.is_static() => &mut static_properties,
            Some(_) => &mut properties,
            // Even an ancestor's private property of that name keeps it out.
            None if reflected.class.property(member.name()).is_some() => continue,
            None => &mut dynamic_properties,
        };
        group.push(property(&member, MEMBER_INDENT)?);
    }
    let (mut static_methods, mut methods) = (Vec::new(), Vec::new());
    for member in reflected.methods() {
        let group = if member.modifier_bits() & modifiers::STATIC != 0 { &mut static_methods } else { &mut methods };
        group.push(routine(&member, MEMBER_INDENT));
    }

    let mut text = class_heading(reflected);
    if !cases.is_empty() {
        text += &section("Enum cases", &cases, "");
    }
    text += &section("Constants", &constants, "");
    text += &section("Static properties", &static_properties, "");
    text += &section("Static methods", &static_methods, "\n");
    text += &section("Properties", &properties, "");
    if reflected.object.is_some() {
        text += &section("Dynamic properties", &dynamic_properties, "");
    }
    Ok(text + &section("Methods", &methods, "\n") + "}\n")
}

fn case(case: &ClassConstant) -> Throws<String> {
    let backing = case.value()?.as_object().map(Object::case_value).filter(|backing| !backing.is_null());
    let backing = backing.map(|backing| Ok(format!(" = {}", backing.to_str()?))).transpose()?.unwrap_or_default();
    let doc = doc(Some(&case.declaration.annotations), MEMBER_INDENT);
    Ok(format!("{doc}{MEMBER_INDENT}Case {}{backing}\n", case.name))
}

fn constant_value(value: &Value) -> Throws<Str> {
    match value.view() {
        View::Array(_) => Ok("Array".into()),
        View::Object(_) => Ok("Object".into()),
        _ => value.to_str(),
    }
}

pub fn constant(constant: &ClassConstant, indent: &str) -> Throws<String> {
    let value = constant.value()?;
    Ok(format!(
        "{}{indent}Constant [ {}{} {} ] {{ {} }}\n",
        doc(Some(&constant.declaration.annotations), indent),
        modifier_words(class_constant::bits(constant)),
        constant.declaration.declared.as_ref().map_or_else(|| value.type_name().to_string(), types::spelled),
        constant.name,
        constant_value(value)?
    ))
}

pub fn global_constant(constant: &Constant) -> Throws<String> {
    let traits = match (constant.builtin.is_some(), constant.is_deprecated()) {
        (true, true) => "<persistent, deprecated> ",
        (true, false) => "<persistent> ",
        (false, true) => "<deprecated> ",
        (false, false) => "",
    };
    let Constant { name, value, .. } = constant;
    Ok(format!("Constant [ {traits}{} {name} ] {{ {} }}\n", value.type_name(), constant_value(value)?))
}

/// An expression shows until the first object has needed its value.
fn property_default(reflected: &ReflectedProperty) -> Throws<Option<String>> {
    if let Some(property) = reflected.declared()
        && let Some(text) = &property.declaration.default_text
    {
        let evaluated = if property.is_static() { None } else { property.evaluated_default() };
        return Ok(Some(evaluated.map_or_else(|| Raw(text).to_string(), literal)));
    }
    Ok(reflected.default_value()?.as_ref().map(literal))
}

pub fn property(reflected: &ReflectedProperty, indent: &str) -> Throws<String> {
    let mut text = format!(
        "{}{indent}Property [ {}{}{}${}",
        doc(reflected.annotations(), indent),
        when(reflected.declared().is_none(), "<dynamic> "),
        modifier_words(reflected.modifier_bits()),
        type_word(reflected.declared_type()),
        reflected.name()
    );
    text.extend(property_default(reflected)?.map(|default| format!(" = {default}")));
    let describe = |(kind, hook): (&str, &Function)| {
        format!(" {}{kind};", when(hook.definition().modifiers.contains(Modifiers::FINAL), "final "))
    };
    let hooks: String = reflected.hooks().map(describe).collect();
    if !hooks.is_empty() {
        text += &format!(" {{{hooks} }}");
    }
    Ok(text + " ]\n")
}

/// How a method relates to the class that it was asked of.
fn lineage(method: &Routine, origin: Class) -> String {
    let is_overwritten =
        |other: &&Function| other.visibility() != Visibility::Private && !other.definition().is_hidden();
    let overwritten = origin.parent().and_then(|parent| parent.method(&method.name())).filter(is_overwritten);
    let mut text = match (method.scope(), overwritten.and_then(Function::scope)) {
        (Some(scope), _) if scope != origin => format!(", inherits {scope}"),
        (_, Some(overwritten)) => format!(", overwrites {overwritten}"),
        _ => String::new(),
    };
    text.extend(method.prototype().and_then(Function::scope).map(|class| format!(", prototype {class}")));
    text + when(method.name().eq_ignore_ascii_case(b"__construct"), ", ctor")
}

fn routine_heading(routine: &Routine) -> String {
    let title = match routine.scope() {
        _ if routine.closure().is_some() && !routine.is_internal() => "Closure",
        Some(_) => "Method",
        None => "Function",
    };
    let mut text = format!("{title} [ <{}", if routine.is_internal() { "internal" } else { "user" });
    text += when(routine.is_deprecated(), ", deprecated");
    text.extend(routine.extension().map(|extension| format!(":{extension}")));
    text.extend(routine.origin.map(|origin| lineage(routine, origin)));
    text += "> ";
    text += &modifier_words(routine.modifier_bits() & !modifiers::VISIBILITY);
    text += &match routine.scope() {
        Some(_) => modifier_words(routine.modifier_bits() & modifiers::VISIBILITY) + "method ",
        None => "function ".to_owned(),
    };
    format!("{text}{}{} ] {{\n", when(routine.signature().returns_reference, "&"), routine.name())
}

pub fn routine(routine: &Routine, indent: &str) -> String {
    let mut text = doc(routine.annotations(), indent) + indent + &routine_heading(routine);
    if let Some(declaration) = routine.declaration() {
        let (first, last) = declaration.lines;
        text += &format!("{indent}  @@ {} {first} - {last}\n", program::unit_path(declaration.unit));
    }
    let closure = if routine.is_internal() { None } else { routine.closure() };
    let variables = closure.map(|closure| closure.function().static_variables()).unwrap_or_default();
    if !variables.is_empty() {
        text += &format!("\n{indent}  - Bound Variables [{}] {{\n", variables.len());
        for (position, name) in variables.keys().enumerate() {
            text += &format!("{indent}      Variable #{position} [ ${} ]\n", name.to_str());
        }
        text += &format!("{indent}  }}\n");
    }
    let signature = routine.signature();
    if !signature.parameters.is_empty() || signature.returns.is_some() || routine.is_internal() {
        text += &format!("\n{indent}  - Parameters [{}] {{\n", signature.parameters.len());
        for position in 0..signature.parameters.len() {
            text += &format!("{indent}    {}\n", parameter(&ReflectedParameter { routine: routine.clone(), position }));
        }
        text += &format!("{indent}  }}\n");
    }
    if let Some(returns) = &signature.returns {
        let title = if routine.return_type().is_some() { "Return" } else { "Tentative return" };
        text += &format!("{indent}  - {title} [ {} ]\n", types::spelled(returns));
    }
    text + indent + "}\n"
}

fn parameter_default(reflected: &ReflectedParameter) -> String {
    let Some(default) = reflected.default() else { return "<default>".to_owned() };
    match &default.value {
        Some(Initializer::Literal(value))
            if !reflected.routine.is_internal() && reflected.default_constant().is_none() =>
        {
            literal(&value.into())
        }
        _ => Raw(&default.text).to_string(),
    }
}

pub fn parameter(reflected: &ReflectedParameter) -> String {
    let declaration = reflected.declaration();
    let mut text = format!(
        "Parameter #{} [ <{}> {}{}{}${}",
        reflected.position,
        if reflected.is_optional() { "optional" } else { "required" },
        type_word(declaration.declared.as_ref()),
        when(declaration.passing != Passing::Value, "&"),
        when(declaration.variadic, "..."),
        Raw(&declaration.name)
    );
    if reflected.is_optional() && !declaration.variadic {
        text += &format!(" = {}", parameter_default(reflected));
    }
    text + " ]"
}

pub fn attribute(name: &Str, arguments: &Array) -> String {
    if arguments.is_empty() {
        return format!("Attribute [ {name} ]\n");
    }
    let mut text = format!("Attribute [ {name} ] {{\n  - Arguments [{}] {{\n", arguments.len());
    for (position, (key, value)) in arguments.iter().enumerate() {
        let label = if let Key::String(name) = key { format!("{name} = ") } else { String::new() };
        text += &format!("    Argument #{position} [ {label}{} ]\n", literal(&value));
    }
    text + "  }\n}\n"
}
