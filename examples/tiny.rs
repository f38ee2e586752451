//! A front end for a small language that is not PHP. It builds `low`, says how its types are spelled, and writes an
//! object file that links with C.
//!
//! `cargo run --example tiny -- [SOURCE.tiny] [OUT.o]`. A statement is a line, and expressions are postfix.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::str::SplitWhitespace;

use sengi::low::{Builder, Condition, DebugType, Encoding, IntWidth, Module, Operator, Pass, Type, Value};

/// Compiled when no file is given.
pub const SAMPLE: &str = "\
enum Trend Falling Steady Rising
type Count unsigned
global rounds:Count

fn gcd:Count a:Count b:Count
  while b
    rest:Count = a b %
    a = b
    b = rest
    rounds = rounds 1 +
  end
  return a
end

fn trend:Trend before:char after:char
  result:Trend = Steady before after < + after before < -
  return result
end
";

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// The back end needs only the storage. The sign chooses operations, and the spelling is for a debugger.
#[derive(Clone, Copy)]
struct SourceType {
    storage: Type,
    signed_from: Option<IntWidth>,
    spelled: DebugType,
}

#[derive(Clone, Copy)]
enum Meaning {
    Type(SourceType),
    Case(i64),
    Global(SourceType),
    Local(SourceType, Value),
}

struct Compiler<'s> {
    lines: std::iter::Zip<std::str::Lines<'s>, std::ops::RangeFrom<u32>>,
    line: u32,
    names: HashMap<&'s str, Meaning>,
}

pub fn compile(path: &Path, source: &str, options: &sengi::Options) -> Fallible<Vec<u8>> {
    let mut module = Module::new(path, options);
    let mut compiler = Compiler { lines: source.lines().zip(1..), line: 0, names: HashMap::new() };
    for (name, c_name, width, encoding) in [
        ("char", "signed char", IntWidth::Bits8, Encoding::SignedChar),
        ("unsigned", "unsigned int", IntWidth::Bits32, Encoding::Unsigned),
        ("long", "long", IntWidth::Bits64, Encoding::Signed),
    ] {
        let storage = module.types().int(width);
        let size = module.types().size(storage) as u8;
        let spelled = module.debug_types().base(c_name, encoding, size);
        let signed_from = (encoding != Encoding::Unsigned).then_some(width);
        compiler.names.insert(name, Meaning::Type(SourceType { storage, signed_from, spelled }));
    }
    while let Some((keyword, words)) = compiler.next_line() {
        let declared = compiler.declaration(&mut module, keyword, words);
        declared.map_err(|error| format!("{}:{}: {error}", path.display(), compiler.line))?;
    }
    [Pass::ConstFold, Pass::Cse, Pass::DeadCode].into_iter().try_for_each(|pass| module.run(pass))?;
    Ok(module.object()?)
}

impl<'s> Compiler<'s> {
    /// Its first word, and the others.
    fn next_line(&mut self) -> Option<(&'s str, SplitWhitespace<'s>)> {
        self.lines.find_map(|(text, line)| {
            self.line = line;
            let mut words = text.split_whitespace();
            Some((words.next()?, words))
        })
    }

    fn ty(&self, name: &str) -> Fallible<SourceType> {
        if let Some(&Meaning::Type(ty)) = self.names.get(name) { Ok(ty) } else { Err(format!("`{name}` is no type"))? }
    }

    fn typed(&self, word: &'s str) -> Fallible<(&'s str, SourceType)> {
        let (name, ty) = word.split_once(':').ok_or("expected NAME:TYPE")?;
        Ok((name, self.ty(ty)?))
    }

    fn declaration(&mut self, module: &mut Module, keyword: &str, mut words: SplitWhitespace<'s>) -> Fallible {
        let name = words.next().ok_or("expected a name")?;
        match keyword {
            "enum" => {
                let cases: Vec<_> = words.zip(0..).collect();
                let storage = module.types().enumeration(name, IntWidth::Bits32, &cases);
                let spelled = module.debug_types().of_type_with(storage, &[self.ty("unsigned")?.spelled]);
                self.names.extend(cases.into_iter().map(|(case, value)| (case, Meaning::Case(value))));
                self.names.insert(name, Meaning::Type(SourceType { storage, signed_from: None, spelled }));
            }
            "type" => {
                let target = self.ty(words.next().ok_or("expected a type")?)?;
                let spelled = module.debug_types().typedef(name, target.spelled);
                self.names.insert(name, Meaning::Type(SourceType { spelled, ..target }));
            }
            "global" => {
                let (name, ty) = self.typed(name)?;
                module.global(name, ty.storage, ty.spelled, &[])?;
                self.names.insert(name, Meaning::Global(ty));
            }
            "fn" => self.function(module, name, words)?,
            _ => Err(format!("`{keyword}` starts no declaration"))?,
        }
        Ok(())
    }

    fn function(&mut self, module: &mut Module, name: &'s str, words: SplitWhitespace<'s>) -> Fallible {
        let ((name, result), outer) = (self.typed(name)?, self.names.clone());
        let parameters = words.map(|word| self.typed(word)).collect::<Fallible<Vec<_>>>()?;
        let storages: Vec<_> = parameters.iter().map(|(_, ty)| ty.storage).collect();
        let signature = module.types().function(&storages, result.storage);
        let mut builder = module.function(name, signature, result.spelled, self.line)?;
        for (index, (name, ty)) in parameters.into_iter().enumerate() {
            self.names.insert(name, Meaning::Local(ty, builder.parameter(index, name, ty.spelled)));
        }
        self.statements(&mut builder)?;
        builder.unreachable();
        self.names = outer;
        Ok(builder.finish()?)
    }

    /// Up to the next `end`.
    fn statements(&mut self, builder: &mut Builder<'_>) -> Fallible {
        loop {
            let (first, mut words) = self.next_line().ok_or("expected `end`")?;
            builder.at_line(self.line);
            match first {
                "end" => return Ok(()),
                "while" => {
                    let [test, body, after] = [(); 3].map(|()| builder.block(&[]).0);
                    builder.jump(test, &[]);
                    builder.switch_to(test);
                    let condition = self.expression(builder, words)?;
                    builder.branch(condition, body, after);
                    builder.switch_to(body);
                    self.statements(builder)?;
                    builder.jump(test, &[]);
                    builder.switch_to(after);
                }
                "return" => {
                    let (value, (unreached, _)) = (self.expression(builder, words)?, builder.block(&[]));
                    builder.ret(&[value]);
                    builder.switch_to(unreached);
                }
                target if words.next() == Some("=") => {
                    let value = self.expression(builder, words)?;
                    let (ty, address) = self.target(builder, target)?;
                    builder.store(ty.storage, address, 0, value);
                }
                _ => Err("expected a statement")?,
            }
        }
    }

    /// With a type, it declares a variable.
    fn target(&mut self, builder: &mut Builder<'_>, word: &'s str) -> Fallible<(SourceType, Value)> {
        if !word.contains(':') {
            return self.variable(builder, word);
        }
        let (name, ty) = self.typed(word)?;
        let address = builder.local(name, ty.storage, ty.spelled);
        self.names.insert(name, Meaning::Local(ty, address));
        Ok((ty, address))
    }

    fn variable(&self, builder: &mut Builder<'_>, name: &str) -> Fallible<(SourceType, Value)> {
        match self.names.get(name) {
            Some(&Meaning::Local(ty, address)) => Ok((ty, address)),
            Some(&Meaning::Global(ty)) => Ok((ty, builder.address_of(name))),
            _ => Err(format!("`{name}` is no variable"))?,
        }
    }

    fn expression(&self, builder: &mut Builder<'_>, words: SplitWhitespace<'s>) -> Fallible<Value> {
        let mut stack = Vec::new();
        for word in words {
            let value = match (word, word.parse(), self.names.get(word)) {
                (_, Ok(int), _) | (_, _, Some(&Meaning::Case(int))) => builder.int(int),
                ("+" | "-" | "*" | "%" | "<", ..) => {
                    let (right, left) = stack.pop().zip(stack.pop()).ok_or("an operand is missing")?;
                    match word {
                        "+" => builder.compute(Operator::Add, left, right),
                        "-" => builder.compute(Operator::Sub, left, right),
                        "*" => builder.compute(Operator::Mul, left, right),
                        "%" => builder.compute(Operator::Rem, left, right),
                        _ => builder.holds(Condition::Less, left, right),
                    }
                }
                _ => {
                    let (ty, address) = self.variable(builder, word)?;
                    let bits = builder.load(ty.storage, address, 0);
                    ty.signed_from.map_or(bits, |width| builder.extend_sign(bits, width))
                }
            };
            stack.push(value);
        }
        if let [value] = stack[..] { Ok(value) } else { Err("expected one value")? }
    }
}

// The tests include this file as a module.
#[cfg(not(test))]
fn main() -> Fallible {
    let mut arguments = std::env::args().skip(1);
    let (path, output) = (arguments.next(), arguments.next().unwrap_or("tiny.o".into()));
    let source = path.as_ref().map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    let mut options = sengi::Options::default();
    options.debug = true;
    std::fs::write(&output, compile(path.as_deref().unwrap_or("sample.tiny").as_ref(), &source, &options)?)?;
    println!("wrote {output}");
    Ok(())
}
