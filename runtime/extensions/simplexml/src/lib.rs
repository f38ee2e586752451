//! PHP's SimpleXML extension. Each method in the prelude calls the hidden function of its name.

mod access;
mod listing;
mod loading;
mod methods;
mod view;

sengi_core::prelude!("element.php");
