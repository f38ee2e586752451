//! Building `low`, with its operational and debug types.

use expect_test::expect;
use sengi::low::{Builder, DebugType, Encoding, FloatWidth, IntWidth, Module, Operator};

use crate::dwarf;
use crate::programs::{Executable, options};

fn module(debug: bool) -> Module {
    Module::new("built.src".as_ref(), &options(true, debug))
}

#[test]
fn types_are_interned_and_laid_out_as_in_c() {
    let mut module = module(false);
    let types = module.types();
    let [byte, short, long] = [IntWidth::Bits8, IntWidth::Bits16, IntWidth::Bits64].map(|width| types.int(width));
    let shorts = types.array(short, 3);
    let record = types.record("R", &[("a", byte), ("b", shorts), ("c", long), ("d", byte)]);
    assert_eq!((types.size(record), types.offsets(record)), (24, &[0, 2, 8, 16][..]));
    assert_eq!(types.function(&[shorts, byte], long), types.function(&[shorts, byte], long));
    assert_ne!(types.pointer(byte), types.pointer(short));
}

#[test]
fn nothing_is_spelled_without_debug_information() {
    let mut module = module(false);
    let int = module.types().int(IntWidth::Bits32);
    assert_eq!(module.debug_types().base("unsigned", Encoding::Unsigned, 4), DebugType::NONE);
    assert_eq!(module.debug_types().of_type(int), DebugType::NONE);
}

#[test]
fn spelling_is_optional_and_defaults_from_storage() {
    let mut module = module(true);
    let types = module.types();
    let (byte, flag, float) = (types.int(IntWidth::Bits8), types.bool(), types.float(FloatWidth::Bits32));
    let (bytes, signature) = (types.array(byte, 3), types.function(&[byte], flag));
    let (record, callback) = (types.record("Row", &[("id", byte), ("scale", float)]), types.pointer(signature));
    let mut debug = module.debug_types();
    let character = debug.base("unsigned char", Encoding::UnsignedChar, 1);
    let (text, row) = (debug.array(character, 3), debug.of_type_with(record, &[character]));
    let rows = debug.pointer(row);
    for (name, ty, spelled) in [
        ("plain", record, DebugType::NONE),
        ("callback", callback, DebugType::NONE),
        ("text", bytes, text),
        ("rows", callback, rows),
    ] {
        module.global(name, ty, spelled, b"hi").unwrap();
    }
    let program =
        Executable::linked(&module.object().unwrap(), "extern char text[]; int main() { return text[1] - 'i'; }", &[]);
    assert_eq!(program.prints(), "");
    expect![[r#"
        variable plain: struct Row {id @0: i8 (DW_ATE_signed, 1), scale @4: float (DW_ATE_float, 4)}
        variable callback: *fn(i8 (DW_ATE_signed, 1)) bool (DW_ATE_boolean, 1)
        variable text: [3] unsigned char (DW_ATE_unsigned_char, 1)
        variable rows: *struct Row {id @0: unsigned char (DW_ATE_unsigned_char, 1), scale @4: float (DW_ATE_float, 4)}
    "#]]
    .assert_eq(&dwarf::outline(&program.bytes(), 1));
}

#[test]
fn narrow_values_cross_calls_and_memory() {
    let mut module = module(false);
    let (short, long) = (module.types().int(IntWidth::Bits16), module.types().int(IntWidth::Bits64));
    let (signature, source) = (module.types().function(&[short, long], long), module.types().function(&[], short));
    let mut builder = module.function("mix", signature, DebugType::NONE, 1).unwrap();
    let ([argument, address], callee) = (builder.arguments().try_into().unwrap(), builder.address_of("minus_two"));
    let (result, stored) = (builder.call(source, callee, &[]).unwrap(), builder.load(short, address, 0));
    builder.store(short, address, 2, result);
    let (signed, sum) =
        (builder.extend_sign(argument, IntWidth::Bits16), builder.compute(Operator::Add, result, stored));
    let sum = builder.compute(Operator::Add, sum, signed);
    builder.ret(&[sum]);
    builder.finish().unwrap();
    let caller = r#"#include <stdio.h>
        long mix(short, short *);
        short minus_two(void) { return -2; }
        int main(void) { short all[] = {0x1234, 0, 9}; long sum = mix(-4, all); printf("%lx %d %d", sum, all[1], all[2]); }"#;
    assert_eq!(Executable::linked(&module.object().unwrap(), caller, &[]).prints(), "1122e -2 9");
}

#[test]
fn mistakes_are_errors_that_name_the_function() {
    let mistake = |build: &dyn Fn(&mut Builder<'_>)| {
        let mut module = module(false);
        let void = module.types().void();
        let signature = module.types().function(&[], void);
        let mut builder = module.function("f", signature, DebugType::NONE, 7).unwrap();
        build(&mut builder);
        builder.finish().unwrap_err().to_string() + "\n"
    };
    let mistakes = [
        mistake(&|_| {}),
        mistake(&|builder| _ = builder.parameter(0, "x", DebugType::NONE)),
        mistake(&|builder| {
            let one = builder.int(1);
            builder.ret(&[one]);
        }),
        mistake(&|builder| {
            let one = builder.float(1.0);
            builder.compute(Operator::Add, one, one);
            builder.ret(&[]);
        }),
        mistake(&|builder| {
            let (single, address) = (builder.module().types().float(FloatWidth::Bits32), builder.int(0));
            builder.load(single, address, 0);
        }),
        mistake(&|builder| {
            let flag = builder.module().types().bool();
            let huge = builder.module().types().array(flag, u64::MAX);
            builder.local("x", huge, DebugType::NONE);
            builder.ret(&[]);
        }),
    ];
    expect![[r#"
        cannot define `f`: b0 does not end in its only terminator
        cannot define `f`: it has no parameter 0 (line 7)
        cannot define `f`: what it returns does not suit its signature (line 7)
        cannot define `f`: an operation is ill-typed: compute add, v0, v0
        cannot define `f`: only integers, pointers and 64-bit floats can be values (line 7)
        cannot define `f`: an offset or a size is past the limit of 256 MiB: alloc 4294967295, true
    "#]]
    .assert_eq(&mistakes.concat());
}
