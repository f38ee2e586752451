//! Users and groups. The C library asks plug-ins for them, which a static executable cannot load, so this reads the files.

use std::fs;

use sengi_core::process::rewind::retire;
use sengi_core::{Array, OrFalse, Str, Value, builtin};
use sengi_unix::identity::set_groups;

use crate::failure::{note, noted};

/// What Linux has for the user of a process that no login has started.
const NOBODY_LOGGED_IN: i64 = u32::MAX as i64;

struct User {
    name: Str,
    password: Str,
    id: i64,
    group: i64,
    description: Str,
    home: Str,
    shell: Str,
}

struct Group {
    name: Str,
    password: Str,
    id: i64,
    members: Vec<Str>,
}

fn number(digits: &[u8]) -> Option<i64> {
    str::from_utf8(digits).ok()?.parse::<u32>().ok().map(i64::from)
}

/// The rows of a table that have so many fields and that `parse` takes.
fn rows<T, const FIELDS: usize>(path: &str, parse: fn([&[u8]; FIELDS]) -> Option<T>) -> Vec<T> {
    let table = noted(fs::read(path)).unwrap_or_default();
    let lines = table.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start).filter(|line| !line.starts_with(b"#"));
    lines
        .filter_map(|line| parse(line.splitn(FIELDS, |&byte| byte == b':').collect::<Vec<_>>().try_into().ok()?))
        .collect()
}

fn users() -> Vec<User> {
    rows("/etc/passwd", |[name, password, id, group, description, home, shell]| {
        let [name, password, description, home, shell] = [name, password, description, home, shell].map(Str::new);
        Some(User { name, password, id: number(id)?, group: number(group)?, description, home, shell })
    })
}

fn groups() -> Vec<Group> {
    rows("/etc/group", |[name, password, id, members]| {
        let members = members.split(|&byte| byte == b',').filter(|member| !member.is_empty()).map(Str::new).collect();
        Some(Group { name: name.into(), password: password.into(), id: number(id)?, members })
    })
}

/// Not finding a row is no error.
fn find<T>(rows: Vec<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    let row = rows.into_iter().find(is_wanted);
    if row.is_none() {
        note(0);
    }
    row
}

fn describe_user(user: User) -> Array {
    Array::from_iter([
        ("name", Value::from(user.name)),
        ("passwd", user.password.into()),
        ("uid", user.id.into()),
        ("gid", user.group.into()),
        ("gecos", user.description.into()),
        ("dir", user.home.into()),
        ("shell", user.shell.into()),
    ])
}

fn describe_group(group: Group) -> Array {
    Array::from_iter([
        ("name", Value::from(group.name)),
        ("passwd", group.password.into()),
        ("members", Array::list(group.members).into()),
        ("gid", group.id.into()),
    ])
}

#[builtin]
fn posix_getpwnam(username: &Str) -> OrFalse<Array> {
    find(users(), |user| user.name == username.up_to_nul()).map(describe_user).into()
}

#[builtin]
fn posix_getpwuid(user_id: i64) -> OrFalse<Array> {
    find(users(), |user| user.id == user_id).map(describe_user).into()
}

#[builtin]
fn posix_getgrnam(name: &Str) -> OrFalse<Array> {
    find(groups(), |group| group.name == name.up_to_nul()).map(describe_group).into()
}

#[builtin]
fn posix_getgrgid(group_id: i64) -> OrFalse<Array> {
    find(groups(), |group| group.id == group_id).map(describe_group).into()
}

#[builtin]
fn posix_getlogin() -> OrFalse<Str> {
    let id =
        fs::read("/proc/self/loginuid").ok().and_then(|digits| number(&digits)).filter(|&id| id != NOBODY_LOGGED_IN);
    let user = users().into_iter().find(|user| Some(user.id) == id);
    if user.is_none() {
        note(libc::ENXIO);
    }
    user.map(|user| user.name).into()
}

#[builtin]
fn posix_initgroups(username: &Str, group_id: i64) -> bool {
    if username.is_empty() {
        return false;
    }
    let Ok(first) = u32::try_from(group_id) else { return false };
    let name = username.up_to_nul();
    let others = groups().into_iter().filter(|group| group.id != group_id && group.members.contains(&name));
    let ids: Vec<_> = [first].into_iter().chain(others.map(|group| group.id as u32)).collect();
    retire();
    set_groups(&ids).is_ok()
}
