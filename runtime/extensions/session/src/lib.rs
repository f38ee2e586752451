//! Sessions: variables that last from one request to the next.
//!
//! [`lifecycle`] takes a session from its start to its end. It finds the [`id`], has a [`store`] keep the text that a
//! [`format`] makes of `$_SESSION`, and tells the browser through [`cookie`] and [`caching`].

mod caching;
mod cookie;
mod format;
mod id;
mod lifecycle;
mod settings;
mod state;
mod store;
