//! `Pdo\Pgsql`, and the older names of its methods on `PDO`.

use std::rc::Rc;
use std::time::Duration;

use sengi_core::error::{argument_error, throw_new};
use sengi_core::{Array, Callable, Object, OrFalse, Path, Str, Throws, Value, builtin, iteration};
use sengi_ext_pdo::{FETCH_ASSOC, FETCH_BOTH, FETCH_DEFAULT, FETCH_NUM, Outcome, handle};

use crate::Pgsql;
use crate::client::{Copying, Notification};
use crate::diagnostic::general;
use crate::large_object::{self, number};

/// Declares methods under both of their names.
macro_rules! with_old_names {
    ($(
        #[names($new:tt, $old:tt, $deprecation:tt $($options:tt)*)]
        fn $name:ident($($parameters:tt)*) -> $result:ty $body:block
    )*) => {$(
        #[builtin(name = $new $($options)*)]
        fn $name($($parameters)*) -> $result $body

        const _: () = {
            #[builtin(name = $old, deprecated = $deprecation $($options)*)]
            fn $name($($parameters)*) -> $result $body
        };
    )*};
}

/// Runs an operation, and reports its failure as the error mode says. That gives `None`.
fn attempt<T>(this: &Object, operation: impl FnOnce(Rc<Pgsql>) -> Outcome<T>) -> Throws<Option<T>> {
    let handle = handle(this)?;
    let pgsql = handle.connection()?;
    handle.attempt(|| operation(pgsql))
}

/// A `COPY` command. As in PHP, the table, the fields and the text for NULL are SQL.
struct Transfer<'a> {
    table: &'a Str,
    separator: &'a Str,
    null: &'a Str,
    fields: Option<&'a Str>,
}

impl Transfer<'_> {
    fn run(&self, pgsql: &Pgsql, copying: Copying) -> Outcome<()> {
        let direction = if matches!(copying, Copying::From(_)) { "FROM STDIN" } else { "TO STDOUT" };
        let fields = self.fields.map(|fields| format!(" ({fields})")).unwrap_or_default();
        let (table, separator) = (self.table, self.separator.first().copied().unwrap_or(b'\t'));
        let options = format_args!("WITH DELIMITER E'\\x{separator:02x}' NULL AS E'{}'", self.null);
        pgsql
            .client
            .copy(&Str::formatted(format_args!("COPY {table}{fields} {direction} {options}")), copying)
            .map(drop)
    }

    fn load_rows(&self, pgsql: &Pgsql, rows: &Value) -> Outcome<()> {
        let mut lines = Vec::new();
        iteration::for_each(rows, |_, row| row.to_str().map(|line| lines.push(line)))?;
        let ended = |line: Str| if line.ends_with(b"\n") { line } else { Str::concat(&[&line, b"\n"]) };
        let mut lines = lines.into_iter().map(ended);
        self.run(pgsql, Copying::From(&mut || Ok(lines.next())))
    }

    fn load_file(&self, pgsql: &Pgsql, name: &Str) -> Outcome<()> {
        const PIECE: usize = 1 << 16;
        let file = sengi_files::open(name, b"rb", false, None)?.ok_or_else(|| general("Unable to open the file"))?;
        let mut next = || {
            let piece = file.stream.read(PIECE)?.ok_or_else(|| general("Unable to read the file"))?;
            Ok((!piece.is_empty()).then_some(piece))
        };
        self.run(pgsql, Copying::From(&mut next))
    }

    fn dump_rows(&self, pgsql: &Pgsql) -> Outcome<Array> {
        let mut lines = Array::new();
        let mut take = |line: &[u8]| {
            lines.push(line);
            Ok(())
        };
        self.run(pgsql, Copying::To(&mut take)).map(|()| lines)
    }

    fn dump_file(&self, pgsql: &Pgsql, name: &Str) -> Outcome<()> {
        let file = sengi_files::open(name, b"wb", false, None)?
            .ok_or_else(|| general("Unable to open the file for writing"))?;
        let mut take = |line: &[u8]| match file.stream.write(line)? {
            Some(count) if count == line.len() => Ok(()),
            _ => Err(general("Unable to write to file").into()),
        };
        self.run(pgsql, Copying::To(&mut take))
    }
}

fn next_notification(this: &Object, mode: i64, milliseconds: i64) -> Throws<Option<Array>> {
    let mode = if mode == FETCH_DEFAULT { handle(this)?.fetch_mode() } else { mode };
    if !matches!(mode, FETCH_BOTH | FETCH_ASSOC | FETCH_NUM) {
        return Err(argument_error(1, "must be one of PDO::FETCH_BOTH, PDO::FETCH_ASSOC, or PDO::FETCH_NUM"));
    }
    let milliseconds = milliseconds.try_into().map_err(|_| argument_error(2, "must be greater than or equal to 0"))?;
    let notification = attempt(this, |pgsql| pgsql.client.notification(Duration::from_millis(milliseconds)))?;
    let Some(Notification { process_id, channel, payload }) = notification.flatten() else { return Ok(None) };
    let mut parts = vec![("message", Value::from(channel)), ("pid", process_id.into())];
    if !payload.is_empty() {
        parts.push(("payload", payload.into()));
    }
    let mut row =
        Array::list(parts.iter().map(|(_, value)| value).take(if mode == FETCH_ASSOC { 0 } else { parts.len() }));
    if mode != FETCH_NUM {
        for (name, value) in parts {
            row.insert(name, value);
        }
    }
    Ok(Some(row))
}

fn parsed_oid(text: &Str) -> Option<i64> {
    text.as_utf8()?.parse::<u32>().ok().map(i64::from)
}

#[builtin(name = "Pdo\\Pgsql::escapeIdentifier")]
fn escape_identifier(this: &Object, input: &Str) -> Throws<Vec<u8>> {
    let escaped = handle(this)?.connection::<Pgsql>()?.enclosed(input, b'"', b"\"");
    escaped.ok_or_else(|| throw_new("PDOException", "invalid multibyte character"))
}

with_old_names! {
    #[names(
        "Pdo\\Pgsql::copyFromArray",
        "PDO::pgsqlCopyFromArray",
        "since 8.5, use Pdo\\Pgsql::copyFromArray() instead"
    )]
    fn copy_from_array(
        this: &Object,
        #[name("tableName")] table: &Str,
        #[php("Traversable|array")] rows: &Value,
        #[default("\t")] separator: &Str,
        #[name("nullAs")] #[default("\\\\N")] null: &Str,
        #[default(null)] fields: Option<&Str>,
    ) -> Throws<bool> {
        let transfer = Transfer { table, separator, null, fields };
        Ok(attempt(this, |pgsql| transfer.load_rows(&pgsql, rows))?.is_some())
    }

    #[names(
        "Pdo\\Pgsql::copyFromFile",
        "PDO::pgsqlCopyFromFile",
        "since 8.5, use Pdo\\Pgsql::copyFromFile() instead"
    )]
    fn copy_from_file(
        this: &Object,
        #[name("tableName")] table: &Str,
        filename: Path,
        #[default("\t")] separator: &Str,
        #[name("nullAs")] #[default("\\\\N")] null: &Str,
        #[default(null)] fields: Option<&Str>,
    ) -> Throws<bool> {
        let transfer = Transfer { table, separator, null, fields };
        Ok(attempt(this, |pgsql| transfer.load_file(&pgsql, filename.0))?.is_some())
    }

    #[names(
        "Pdo\\Pgsql::copyToArray",
        "PDO::pgsqlCopyToArray",
        "since 8.5, use Pdo\\Pgsql::copyToArray() instead"
    )]
    fn copy_to_array(
        this: &Object,
        #[name("tableName")] table: &Str,
        #[default("\t")] separator: &Str,
        #[name("nullAs")] #[default("\\\\N")] null: &Str,
        #[default(null)] fields: Option<&Str>,
    ) -> Throws<OrFalse<Array>> {
        let transfer = Transfer { table, separator, null, fields };
        attempt(this, |pgsql| transfer.dump_rows(&pgsql)).map(OrFalse)
    }

    #[names(
        "Pdo\\Pgsql::copyToFile",
        "PDO::pgsqlCopyToFile",
        "since 8.5, use Pdo\\Pgsql::copyToFile() instead"
    )]
    fn copy_to_file(
        this: &Object,
        #[name("tableName")] table: &Str,
        filename: Path,
        #[default("\t")] separator: &Str,
        #[name("nullAs")] #[default("\\\\N")] null: &Str,
        #[default(null)] fields: Option<&Str>,
    ) -> Throws<bool> {
        let transfer = Transfer { table, separator, null, fields };
        Ok(attempt(this, |pgsql| transfer.dump_file(&pgsql, filename.0))?.is_some())
    }

    #[names(
        "Pdo\\Pgsql::lobCreate",
        "PDO::pgsqlLOBCreate",
        "since 8.5, use Pdo\\Pgsql::lobCreate() instead"
    )]
    fn lob_create(this: &Object) -> Throws<OrFalse<Str>> {
        Ok(attempt(this, |pgsql| pgsql.ask("SELECT pg_catalog.lo_creat(-1)", &[]))?.flatten().into())
    }

    #[names(
        "Pdo\\Pgsql::lobOpen",
        "PDO::pgsqlLOBOpen",
        "since 8.5, use Pdo\\Pgsql::lobOpen() instead",
        returns = ""
    )]
    fn lob_open(this: &Object, oid: &Str, #[default("rb")] mode: &Str) -> Throws<Value> {
        let Some(oid) = parsed_oid(oid) else { return Ok(Value::FALSE) };
        Ok(OrFalse(attempt(this, |pgsql| large_object::open(pgsql, oid, mode))?).into())
    }

    #[names(
        "Pdo\\Pgsql::lobUnlink",
        "PDO::pgsqlLOBUnlink",
        "since 8.5, use Pdo\\Pgsql::lobUnlink() instead"
    )]
    fn lob_unlink(this: &Object, oid: &Str) -> Throws<bool> {
        let Some(oid) = parsed_oid(oid) else { return Ok(false) };
        Ok(attempt(this, |pgsql| pgsql.ask("SELECT pg_catalog.lo_unlink($1)", &[number(oid)]))?.is_some())
    }

    #[names(
        "Pdo\\Pgsql::getNotify",
        "PDO::pgsqlGetNotify",
        "since 8.5, use Pdo\\Pgsql::getNotify() instead"
    )]
    fn get_notify(
        this: &Object,
        #[name("fetchMode")] #[default(FETCH_DEFAULT, "PDO::FETCH_DEFAULT")] mode: i64,
        #[name("timeoutMilliseconds")] #[default(0)] milliseconds: i64,
    ) -> Throws<OrFalse<Array>> {
        next_notification(this, mode, milliseconds).map(OrFalse)
    }

    #[names(
        "Pdo\\Pgsql::getPid",
        "PDO::pgsqlGetPid",
        "since 8.5, use Pdo\\Pgsql::getPid() instead"
    )]
    fn get_pid(this: &Object) -> Throws<i64> {
        Ok(handle(this)?.connection::<Pgsql>()?.client.process_id.get().into())
    }
}

#[builtin(name = "Pdo\\Pgsql::setNoticeCallback")]
fn set_notice_callback(this: &Object, callback: Option<&Callable>) -> Throws<()> {
    handle(this)?.connection::<Pgsql>()?.client.notice_callback.replace(callback.cloned());
    Ok(())
}
