//! What a connection can be asked and told, besides queries.

use std::convert::Infallible;

use sengi_core::error::{argument_error, error};
use sengi_core::{Array, Class, Object, OrFalse, Str, Throws, True, Value, builtin, stack};
use sengi_mysql::{Account, Charset, Error};

use crate::link::{attempt, client, state, succeeds};
use crate::{argument, report};

pub fn plain_object<const N: usize>(properties: [(&str, Value); N]) -> Object {
    let object = Class::builtin("stdClass").instantiate_builtin();
    object.set_dynamic_properties(properties.into_iter().collect());
    object
}

fn no_statistics() -> Throws<Infallible> {
    Err(error(format_args!("{}() is not implemented: the client keeps no statistics", stack::running_name())))
}

both_forms! {
    "mysqli" as "mysql";

    #[forms("mysqli_change_user", "mysqli::change_user")]
    fn change_user(this: &Object, username: &Str, password: &Str, database: Option<&Str>) -> Throws<bool> {
        let database = database.cloned().unwrap_or_default();
        let account = Account { user: username.clone(), password: password.clone(), database };
        succeeds(this, |client| client.change_user(&account))
    }

    #[forms("mysqli_select_db", "mysqli::select_db")]
    fn select_db(this: &Object, database: &Str) -> Throws<bool> {
        succeeds(this, |client| client.select_database(database))
    }

    #[forms("mysqli_character_set_name", "mysqli::character_set_name")]
    fn character_set_name(this: &Object) -> Throws<Str> {
        Ok(client(this)?.charset().name.into())
    }

    #[forms("mysqli_set_charset", "mysqli::set_charset")]
    fn set_charset(this: &Object, charset: &Str) -> Throws<bool> {
        let unknown = || Error::new(Error::UNKNOWN_CHARSET, "Invalid character set was provided");
        succeeds(this, |client| client.set_charset(Charset::named(charset).ok_or_else(unknown)?))
    }

    #[forms("mysqli_get_charset", "mysqli::get_charset")]
    fn get_charset(this: &Object) -> Throws<Option<Object>> {
        let charset = client(this)?.charset();
        Ok(Some(plain_object([
            ("charset", charset.name.into()),
            ("collation", charset.collation.into()),
            ("dir", "".into()),
            ("min_length", 1.into()),
            ("max_length", i64::from(charset.widest).into()),
            ("number", i64::from(charset.number).into()),
            ("state", 1.into()),
            ("comment", if charset.name.starts_with("utf8") { "UTF-8 Unicode" } else { "" }.into()),
        ])))
    }

    #[forms("mysqli_real_escape_string", "mysqli::real_escape_string")]
    fn real_escape_string(this: &Object, string: &Str) -> Throws<Vec<u8>> {
        Ok(client(this)?.escape(string))
    }

    #[forms("mysqli_escape_string", "mysqli::escape_string")]
    fn escape_string(this: &Object, string: &Str) -> Throws<Vec<u8>> {
        real_escape_string(this, string)
    }

    #[forms("mysqli_get_server_info", "mysqli::get_server_info")]
    fn get_server_info(this: &Object) -> Throws<Str> {
        Ok(client(this)?.server_name().clone())
    }

    #[forms("mysqli_get_warnings", "mysqli::get_warnings", returns = "mysqli_warning|false")]
    fn get_warnings(this: &Object) -> Throws<OrFalse<Object>> {
        report::warnings(&client(this)?).map(OrFalse)
    }

    #[forms("mysqli_stat", "mysqli::stat")]
    fn stat(this: &Object) -> Throws<OrFalse<Vec<u8>>> {
        attempt(this, |client| client.statistics()).map(OrFalse)
    }

    #[forms("mysqli_dump_debug_info", "mysqli::dump_debug_info")]
    fn dump_debug_info(this: &Object) -> Throws<bool> {
        let outcome = client(this)?.dump_debug_info();
        state(this).shared.error.0.replace(outcome.clone().err());
        Ok(outcome.is_ok())
    }

    #[forms("mysqli_kill", "mysqli::kill", deprecated = "since 8.4, use KILL CONNECTION/QUERY SQL statement instead")]
    fn kill(this: &Object, process_id: i64) -> Throws<bool> {
        if process_id <= 0 {
            return Err(argument_error(argument(1), "must be greater than 0"));
        }
        succeeds(this, |client| client.query(format!("KILL {process_id}").as_bytes()))
    }

    #[forms("mysqli_refresh", "mysqli::refresh", deprecated = "since 8.4, use FLUSH SQL statement instead")]
    fn refresh(this: &Object, flags: i64) -> Throws<bool> {
        Ok(client(this)?.refresh(flags as u8).is_ok())
    }

    #[forms("mysqli_get_connection_stats", "mysqli::get_connection_stats")]
    fn get_connection_stats(this: &Object) -> Throws<Array> {
        client(this)?;
        match no_statistics()? {}
    }
}

#[builtin(
    name = "mysqli::ping",
    deprecated = "since 8.4, because the reconnect feature has been removed in PHP 8.2 and this method is now redundant"
)]
fn ping(this: &Object) -> Throws<bool> {
    succeeds(this, |client| client.ping())
}

#[builtin(
    deprecated = "since 8.4, because the reconnect feature has been removed in PHP 8.2 and this function is now redundant"
)]
fn mysqli_ping(#[php("mysqli")] mysql: &Object) -> Throws<bool> {
    ping(mysql)
}

#[builtin(alias = "mysqli_get_links_stats")]
fn mysqli_get_client_stats() -> Throws<Array> {
    match no_statistics()? {}
}

#[builtin]
fn mysqli_get_client_info(
    #[name("mysql")]
    #[php("?mysqli")]
    #[default(null)]
    _link: &Value,
) -> String {
    sengi_mysql::client_name()
}

#[builtin(name = "mysqli::get_client_info", deprecated = "since 8.1, use mysqli_get_client_info() instead")]
fn get_client_info(_this: &Object) -> String {
    sengi_mysql::client_name()
}

#[builtin]
fn mysqli_get_client_version() -> i64 {
    sengi_mysql::client_version()
}

#[builtin]
fn mysqli_thread_safe() -> bool {
    false
}

#[builtin(name = "mysqli::thread_safe")]
fn thread_safe(_this: &Object) -> bool {
    mysqli_thread_safe()
}

/// Tracing is only in PHP's debug builds, as `MYSQLI_DEBUG_TRACE_ENABLED` says.
#[builtin]
fn mysqli_debug(#[name("options")] _options: &Str) -> True {
    True
}

#[builtin(name = "mysqli::debug")]
fn debug(_this: &Object, options: &Str) -> True {
    mysqli_debug(options)
}
