//! `Uri\Rfc3986\Uri`. Its getters give the normalised components, and those with `Raw` in their names what was written.

mod components;

use fluent_uri::UriRef;
use fluent_uri::component::Scheme;
use fluent_uri::pct_enc::encoder::{Fragment, Path, Query, Userinfo};
use fluent_uri::pct_enc::{EStr, Encoder};
use sengi_core::error::throw_new;
use sengi_core::{Array, Class, Object, Str, Thrown, Throws, builtin, prelude};

use self::components::{Authority, Components};
use crate::immutable::{self, initialize, value_of, wrap};

prelude!("rfc3986.php");

fn invalid(message: impl std::fmt::Display) -> Thrown {
    throw_new("Uri\\InvalidUriException", message)
}

fn malformed(component: &str) -> Thrown {
    invalid(format_args!("The specified {component} is malformed"))
}

fn raw(this: &Object) -> Throws<&Components> {
    value_of(this)
}

fn normal(this: &Object) -> Throws<Components> {
    raw(this).map(Components::normalized)
}

/// A copy with a change.
fn changed(this: &Object, change: impl FnOnce(&mut Components) -> Throws<()>) -> Throws<Object> {
    let mut components = raw(this)?.clone();
    change(&mut components)?;
    Ok(wrap(this.class(), components.disambiguated()))
}

/// The new text of a component, which must be well formed.
fn checked(text: Option<&Str>, component: &str, is_valid: fn(&str) -> bool) -> Throws<Option<String>> {
    let check = |text: &Str| {
        text.as_utf8().filter(|text| is_valid(text)).map(str::to_owned).ok_or_else(|| malformed(component))
    };
    text.map(check).transpose()
}

fn is_encoded<E: Encoder>(text: &str) -> bool {
    EStr::<E>::new(text).is_some()
}

fn is_host(text: &str) -> bool {
    UriRef::parse(format!("//{text}").as_str()).is_ok_and(|uri| uri.authority().is_some_and(|it| it.host() == text))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::parse", returns = "?static")]
fn parse(
    this: Class,
    uri: &[u8],
    #[name("baseUrl")]
    #[php("?Uri\\Rfc3986\\Uri")]
    #[default(null)]
    base: Option<&Object>,
) -> Throws<Option<Object>> {
    Ok(Components::parse(uri, base.map(raw).transpose()?).ok().map(|components| wrap(this, components)))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::__construct", returns = "")]
fn construct(
    this: &Object,
    uri: &[u8],
    #[name("baseUrl")]
    #[php("?Uri\\Rfc3986\\Uri")]
    #[default(null)]
    base: Option<&Object>,
) -> Throws<()> {
    initialize(this, Components::parse(uri, base.map(raw).transpose()?).map_err(invalid)?)
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getScheme")]
fn get_scheme(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.scheme.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawScheme")]
fn get_raw_scheme(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.scheme.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withScheme", returns = "static")]
fn with_scheme(this: &Object, scheme: Option<&Str>) -> Throws<Object> {
    changed(this, |uri| {
        uri.scheme = checked(scheme, "scheme", |text| Scheme::new(text).is_some())?;
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getUserInfo")]
fn get_user_info(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.user_info().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawUserInfo")]
fn get_raw_user_info(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.user_info().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withUserInfo", returns = "static")]
fn with_user_info(this: &Object, userinfo: Option<&Str>) -> Throws<Object> {
    changed(this, |uri| {
        match &mut uri.authority {
            Some(authority) => authority.user_info = checked(userinfo, "userinfo", is_encoded::<Userinfo>)?,
            None if userinfo.is_some() => return Err(invalid("Cannot set a userinfo without having a host")),
            None => {}
        }
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getUsername")]
fn get_username(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.username().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawUsername")]
fn get_raw_username(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.username().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getPassword")]
fn get_password(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.password().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawPassword")]
fn get_raw_password(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.password().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getHost")]
fn get_host(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.host().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawHost")]
fn get_raw_host(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.host().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withHost", returns = "static")]
fn with_host(this: &Object, host: Option<&Str>) -> Throws<Object> {
    changed(this, |uri| {
        let (user_info, port) = uri.authority.take().map_or((None, None), |earlier| (earlier.user_info, earlier.port));
        match checked(host, "host", is_host)? {
            Some(host) => uri.authority = Some(Authority { user_info, host, port }),
            None if user_info.is_some() => {
                return Err(invalid("Cannot remove the host from a URI that has a userinfo"));
            }
            None if port.is_some() => return Err(invalid("Cannot remove the host from a URI that has a port")),
            None => {}
        }
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getPort")]
fn get_port(this: &Object) -> Throws<Option<i64>> {
    Ok(raw(this)?.port())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withPort", returns = "static")]
fn with_port(this: &Object, port: Option<i64>) -> Throws<Object> {
    changed(this, |uri| {
        match (&mut uri.authority, port) {
            (None, Some(_)) => return Err(invalid("Cannot set a port without having a host")),
            (_, Some(..0)) => return Err(malformed("port")),
            (Some(authority), _) => authority.port = port.map(|port| port.to_string()),
            (None, None) => {}
        }
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getPath")]
fn get_path(this: &Object) -> Throws<Str> {
    Ok(normal(this)?.path.as_str().into())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawPath")]
fn get_raw_path(this: &Object) -> Throws<Str> {
    Ok(raw(this)?.path.as_str().into())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withPath", returns = "static")]
fn with_path(this: &Object, path: &Str) -> Throws<Object> {
    changed(this, |uri| {
        uri.path = checked(Some(path), "path", is_encoded::<Path>)?.unwrap_or_default();
        let is_rootless = path.first().is_some_and(|&first| first != b'/');
        if is_rootless && uri.authority.is_some() { Err(malformed("path")) } else { Ok(()) }
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getQuery")]
fn get_query(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.query.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawQuery")]
fn get_raw_query(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.query.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withQuery", returns = "static")]
fn with_query(this: &Object, query: Option<&Str>) -> Throws<Object> {
    changed(this, |uri| {
        uri.query = checked(query, "query", is_encoded::<Query>)?;
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getFragment")]
fn get_fragment(this: &Object) -> Throws<Option<Str>> {
    Ok(normal(this)?.fragment.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::getRawFragment")]
fn get_raw_fragment(this: &Object) -> Throws<Option<Str>> {
    Ok(raw(this)?.fragment.as_deref().map(Str::from))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::withFragment", returns = "static")]
fn with_fragment(this: &Object, fragment: Option<&Str>) -> Throws<Object> {
    changed(this, |uri| {
        uri.fragment = checked(fragment, "fragment", is_encoded::<Fragment>)?;
        Ok(())
    })
}

#[builtin(name = "Uri\\Rfc3986\\Uri::toString")]
fn to_string(this: &Object) -> Throws<String> {
    Ok(normal(this)?.to_string())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::toRawString")]
fn to_raw_string(this: &Object) -> Throws<String> {
    Ok(raw(this)?.to_string())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::resolve", returns = "static")]
fn resolve(this: &Object, uri: &[u8]) -> Throws<Object> {
    Ok(wrap(this.class(), Components::parse(uri, Some(raw(this)?)).map_err(invalid)?))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::__serialize")]
fn serialize(this: &Object) -> Throws<Array> {
    Ok(immutable::serialized(&to_raw_string(this)?))
}

#[builtin(name = "Uri\\Rfc3986\\Uri::__unserialize")]
fn unserialize(this: &Object, data: &Array) -> Throws<()> {
    immutable::unserialize(this, data, |text| Components::parse(text, None).ok())
}

#[builtin(name = "Uri\\Rfc3986\\Uri::__debugInfo")]
fn debug_info(this: &Object) -> Throws<Array> {
    let uri = raw(this)?;
    Ok(immutable::labelled([
        uri.scheme.as_deref().into(),
        uri.username().into(),
        uri.password().into(),
        uri.host().into(),
        uri.port().into(),
        uri.path.as_str().into(),
        uri.query.as_deref().into(),
        uri.fragment.as_deref().into(),
    ]))
}
