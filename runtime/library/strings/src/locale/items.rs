//! `nl_langinfo`. The items have glibc's numbers.

use sengi_core::error::warning;
use sengi_core::{OrFalse, Str, Throws, builtin, constants};

use super::{CURRENT, LC_CTYPE};

constants! {
    const ABDAY_1: i64 = 0x20000;
    const ABDAY_2: i64 = 0x20001;
    const ABDAY_3: i64 = 0x20002;
    const ABDAY_4: i64 = 0x20003;
    const ABDAY_5: i64 = 0x20004;
    const ABDAY_6: i64 = 0x20005;
    const ABDAY_7: i64 = 0x20006;
    const DAY_1: i64 = 0x20007;
    const DAY_2: i64 = 0x20008;
    const DAY_3: i64 = 0x20009;
    const DAY_4: i64 = 0x2000a;
    const DAY_5: i64 = 0x2000b;
    const DAY_6: i64 = 0x2000c;
    const DAY_7: i64 = 0x2000d;
    const ABMON_1: i64 = 0x2000e;
    const ABMON_2: i64 = 0x2000f;
    const ABMON_3: i64 = 0x20010;
    const ABMON_4: i64 = 0x20011;
    const ABMON_5: i64 = 0x20012;
    const ABMON_6: i64 = 0x20013;
    const ABMON_7: i64 = 0x20014;
    const ABMON_8: i64 = 0x20015;
    const ABMON_9: i64 = 0x20016;
    const ABMON_10: i64 = 0x20017;
    const ABMON_11: i64 = 0x20018;
    const ABMON_12: i64 = 0x20019;
    const MON_1: i64 = 0x2001a;
    const MON_2: i64 = 0x2001b;
    const MON_3: i64 = 0x2001c;
    const MON_4: i64 = 0x2001d;
    const MON_5: i64 = 0x2001e;
    const MON_6: i64 = 0x2001f;
    const MON_7: i64 = 0x20020;
    const MON_8: i64 = 0x20021;
    const MON_9: i64 = 0x20022;
    const MON_10: i64 = 0x20023;
    const MON_11: i64 = 0x20024;
    const MON_12: i64 = 0x20025;
    const AM_STR: i64 = 0x20026;
    const PM_STR: i64 = 0x20027;
    const D_T_FMT: i64 = 0x20028;
    const D_FMT: i64 = 0x20029;
    const T_FMT: i64 = 0x2002a;
    const T_FMT_AMPM: i64 = 0x2002b;
    const ERA: i64 = 0x2002c;
    const ERA_YEAR: i64 = 0x2002d;
    const ERA_D_T_FMT: i64 = 0x20030;
    const ERA_D_FMT: i64 = 0x2002e;
    const ERA_T_FMT: i64 = 0x20031;
    const ALT_DIGITS: i64 = 0x2002f;
    const INT_CURR_SYMBOL: i64 = 0x40000;
    const CURRENCY_SYMBOL: i64 = 0x40001;
    const CRNCYSTR: i64 = 0x4000f;
    const MON_DECIMAL_POINT: i64 = 0x40002;
    const MON_THOUSANDS_SEP: i64 = 0x40003;
    const MON_GROUPING: i64 = 0x40004;
    const POSITIVE_SIGN: i64 = 0x40005;
    const NEGATIVE_SIGN: i64 = 0x40006;
    const INT_FRAC_DIGITS: i64 = 0x40007;
    const FRAC_DIGITS: i64 = 0x40008;
    const P_CS_PRECEDES: i64 = 0x40009;
    const P_SEP_BY_SPACE: i64 = 0x4000a;
    const N_CS_PRECEDES: i64 = 0x4000b;
    const N_SEP_BY_SPACE: i64 = 0x4000c;
    const P_SIGN_POSN: i64 = 0x4000d;
    const N_SIGN_POSN: i64 = 0x4000e;
    const DECIMAL_POINT: i64 = 0x10000;
    const RADIXCHAR: i64 = 0x10000;
    const THOUSANDS_SEP: i64 = 0x10001;
    const THOUSEP: i64 = 0x10001;
    const GROUPING: i64 = 0x10002;
    const YESEXPR: i64 = 0x50000;
    const NOEXPR: i64 = 0x50001;
    const YESSTR: i64 = 0x50002;
    const NOSTR: i64 = 0x50003;
    const CODESET: i64 = 0xe;
}

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

#[builtin]
fn nl_langinfo(item: i64) -> Throws<OrFalse<Str>> {
    let text = match item {
        ABDAY_1..=ABDAY_7 => &DAYS[(item - ABDAY_1) as usize][..3],
        DAY_1..=DAY_7 => DAYS[(item - DAY_1) as usize],
        ABMON_1..=ABMON_12 => &MONTHS[(item - ABMON_1) as usize][..3],
        MON_1..=MON_12 => MONTHS[(item - MON_1) as usize],
        AM_STR => "AM",
        PM_STR => "PM",
        D_T_FMT => "%a %b %e %H:%M:%S %Y",
        D_FMT => "%m/%d/%y",
        T_FMT => "%H:%M:%S",
        T_FMT_AMPM => "%I:%M:%S %p",
        CRNCYSTR => "-",
        DECIMAL_POINT => ".",
        YESEXPR => "^[yY]",
        NOEXPR => "^[nN]",
        CODESET if CURRENT.borrow()[LC_CTYPE as usize] == "C" => "ANSI_X3.4-1968",
        CODESET => "UTF-8",
        ERA..=ERA_T_FMT | INT_CURR_SYMBOL..=NEGATIVE_SIGN | THOUSANDS_SEP | GROUPING | YESSTR | NOSTR => "",
        // A number in one byte, which here says that the locale has none.
        INT_FRAC_DIGITS..=N_SIGN_POSN => return Ok(OrFalse::some(Str::new(b"\xFF"))),
        _ => return warning(format_args!("Item '{item}' is not valid")).map(|()| OrFalse::FALSE),
    };
    Ok(OrFalse::some(text.into()))
}
