//! Transactions and savepoints.

use sengi_core::error::{argument_error, warning};
use sengi_core::{Object, Raw, Str, Throws};

use crate::constants::{
    MYSQLI_TRANS_COR_AND_CHAIN, MYSQLI_TRANS_COR_AND_NO_CHAIN, MYSQLI_TRANS_COR_NO_RELEASE, MYSQLI_TRANS_COR_RELEASE,
    MYSQLI_TRANS_START_READ_ONLY, MYSQLI_TRANS_START_READ_WRITE, MYSQLI_TRANS_START_WITH_CONSISTENT_SNAPSHOT,
};
use crate::link::succeeds;
use crate::{argument, not_empty};

/// A transaction's name goes to the server as a comment.
fn comment(name: Option<&Str>) -> Throws<String> {
    let Some(name) = name else { return Ok(String::new()) };
    let kept: Vec<_> =
        name.iter().copied().filter(|byte| byte.is_ascii_alphanumeric() || b" -_=".contains(byte)).collect();
    if kept.len() < name.len() {
        warning(
            r#"Transaction name has been truncated, since it can only contain the A-Z, a-z, 0-9, "\", "-", "_", and "=" characters"#,
        )?;
    }
    Ok(format!(" /*{}*/", Raw(&kept)))
}

/// The words of whichever of two opposite flags is set alone.
fn choice(flags: i64, [(first, first_words), (second, second_words)]: [(i64, &'static str); 2]) -> &'static str {
    match (flags & first != 0, flags & second != 0) {
        (true, false) => first_words,
        (false, true) => second_words,
        _ => "",
    }
}

fn end(this: &Object, verb: &str, flags: i64, name: Option<&Str>) -> Throws<bool> {
    let chain =
        choice(flags, [(MYSQLI_TRANS_COR_AND_CHAIN, " AND CHAIN"), (MYSQLI_TRANS_COR_AND_NO_CHAIN, " AND NO CHAIN")]);
    let release = choice(flags, [(MYSQLI_TRANS_COR_RELEASE, " RELEASE"), (MYSQLI_TRANS_COR_NO_RELEASE, " NO RELEASE")]);
    let sql = format!("{verb}{}{chain}{release}", comment(name)?);
    succeeds(this, |client| client.query(sql.as_bytes()))
}

fn begin(this: &Object, flags: i64, name: Option<&Str>) -> Throws<bool> {
    const MODES: [(i64, &str); 3] = [
        (MYSQLI_TRANS_START_WITH_CONSISTENT_SNAPSHOT, " WITH CONSISTENT SNAPSHOT"),
        (MYSQLI_TRANS_START_READ_WRITE, " READ WRITE"),
        (MYSQLI_TRANS_START_READ_ONLY, " READ ONLY"),
    ];
    if flags < 0 {
        return Err(argument_error(argument(1), "must be one of the MYSQLI_TRANS_* constants"));
    }
    if let Some(name) = name {
        not_empty(name, 2)?;
    }
    let modes: Vec<_> = MODES.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, words)| *words).collect();
    let sql = format!("START TRANSACTION{}{}", comment(name)?, modes.join(","));
    succeeds(this, |client| client.query(sql.as_bytes()))
}

fn at_savepoint(this: &Object, verb: &str, name: &[u8]) -> Throws<bool> {
    not_empty(name, 1)?;
    succeeds(this, |client| {
        let (mut sql, mut rest) = ([verb.as_bytes(), b" `"].concat(), name);
        let measure = client.sql_charset().measure();
        while let Some(character) = rest.split_off(..measure(rest)) {
            sql.extend(if character == b"`" { b"``" } else { character });
        }
        sql.push(b'`');
        client.query(&sql)
    })
}

both_forms! {
    "mysqli" as "mysql";

    #[forms("mysqli_autocommit", "mysqli::autocommit")]
    fn autocommit(this: &Object, enable: bool) -> Throws<bool> {
        succeeds(this, |client| client.set_autocommit(enable))
    }

    #[forms("mysqli_begin_transaction", "mysqli::begin_transaction")]
    fn begin_transaction(this: &Object, #[default(0)] flags: i64, #[default(null)] name: Option<&Str>) -> Throws<bool> {
        begin(this, flags, name)
    }

    #[forms("mysqli_commit", "mysqli::commit")]
    fn commit(this: &Object, #[default(0)] flags: i64, #[default(null)] name: Option<&Str>) -> Throws<bool> {
        end(this, "COMMIT", flags, name)
    }

    #[forms("mysqli_rollback", "mysqli::rollback")]
    fn rollback(this: &Object, #[default(0)] flags: i64, #[default(null)] name: Option<&Str>) -> Throws<bool> {
        end(this, "ROLLBACK", flags, name)
    }

    #[forms("mysqli_savepoint", "mysqli::savepoint")]
    fn savepoint(this: &Object, name: &Str) -> Throws<bool> {
        at_savepoint(this, "SAVEPOINT", name)
    }

    #[forms("mysqli_release_savepoint", "mysqli::release_savepoint")]
    fn release_savepoint(this: &Object, name: &Str) -> Throws<bool> {
        at_savepoint(this, "RELEASE SAVEPOINT", name)
    }
}
