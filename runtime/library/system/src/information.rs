//! `phpinfo`, in the layout of PHP's command line, with what is true of a compiled program.

use std::collections::BTreeSet;

use sengi_core::output::print;
use sengi_core::{Str, Throws, True, builtin, constant, constants, scope};

use crate::{environment, identity};

constants! {
    const INFO_GENERAL: i64 = 1;
    const INFO_CREDITS: i64 = 2;
    const INFO_CONFIGURATION: i64 = 4;
    const INFO_MODULES: i64 = 8;
    const INFO_ENVIRONMENT: i64 = 16;
    const INFO_VARIABLES: i64 = 32;
    const INFO_LICENSE: i64 = 64;
    const INFO_ALL: i64 = 0xFFFF_FFFF;
}

fn general() -> Throws<()> {
    let version = constant::find(b"PHP_VERSION").and_then(|it| it.value.as_str().cloned()).unwrap_or_default();
    print(format_args!("PHP Version => {version}\n\nSystem => {}\n", Str::from(identity::php_uname(b"a")?)));
    print(concat!(
        "Server API => Command Line Interface\n",
        "Loaded Configuration File => (none)\n",
        "PHP Integer Size => 64 bits\n",
        "Debug Build => no\n",
        "Thread Safety => disabled\n",
        "Compiled by => Sengi ",
        env!("CARGO_PKG_VERSION"),
        "\n",
    ));
    Ok(())
}

fn configuration() {
    let shown = |value: Option<Str>| value.filter(|value| !value.is_empty()).unwrap_or_else(|| "no value".into());
    let mut settings: Vec<_> = sengi_core::setting::all().collect();
    settings.sort_by_key(|setting| setting.name);
    print("\nConfiguration\n\nDirective => Local Value => Master Value\n");
    for setting in settings {
        print(format_args!("{} => {} => {}\n", setting.name, shown(setting.get()), shown(setting.initial())));
    }
}

fn variables() -> Throws<()> {
    print("\nPHP Variables\n\nVariable => Value\n");
    for name in ["_SERVER", "_ENV"] {
        for (key, value) in scope::read_superglobal(name).into_array().unwrap_or_default().iter() {
            let text = if value.as_array().is_some() { "Array".into() } else { value.to_str()? };
            print(format_args!("${name}['{}'] => {text}\n", key.to_str()));
        }
    }
    Ok(())
}

#[builtin]
fn phpinfo(#[default(INFO_ALL)] flags: i64) -> Throws<True> {
    print("phpinfo()\n");
    if flags & INFO_GENERAL != 0 {
        general()?;
    }
    if flags & INFO_CONFIGURATION != 0 {
        configuration();
    }
    if flags & INFO_MODULES != 0 {
        for extension in sengi_core::builtin::all().map(|builtin| builtin.extension()).collect::<BTreeSet<_>>() {
            print(format_args!("\n{extension}\n\n{extension} support => enabled\n"));
        }
    }
    if flags & INFO_ENVIRONMENT != 0 {
        print("\nEnvironment\n\nVariable => Value\n");
        for (name, value) in environment::all() {
            print(format_args!("{name} => {value}\n"));
        }
    }
    if flags & INFO_VARIABLES != 0 {
        variables()?;
    }
    Ok(True)
}
