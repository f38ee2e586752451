//! Where elements come from.

use sengi_core::error::{argument_error, argument_type_error, throw_new, warning};
use sengi_core::{Class, Object, OrFalse, Str, Throws, builtin};
use sengi_ext_libxml::builder::{self, Wording};
use sengi_ext_libxml::options::Options;
use sengi_ext_libxml::resources::{self, Request};
use sengi_ext_libxml::tree::{Held, Kind, Node, node_of_any};

use crate::view::{Filter, Selection, View};

fn element_class(name: Option<&Str>) -> Throws<Class> {
    let base = Class::builtin("SimpleXMLElement");
    let Some(name) = name else { return Ok(base) };
    let unfit =
        || argument_type_error(2, format_args!("must be a class name derived from {base} or null, {name} given"));
    let class = Class::find(name)?.filter(|class| class.is_subclass_of(base)).ok_or_else(unfit)?;
    class.initialize().map(|()| class)
}

fn parse(source: &[u8], url: Option<Str>, options: i64) -> Throws<Option<Held>> {
    let document = builder::parse(source, url, Options(options), Wording::WithExcerpt)?;
    Ok(document.map(|document| document.element().unwrap_or_else(|| document.root.clone()).hold()))
}

fn load(path: &Str, options: i64) -> Throws<Option<Held>> {
    if path.contains(&0) {
        return Err(argument_error(1, "must not contain any null bytes"));
    }
    let source = resources::load(path, Request { options: Options(options), ..Request::default() })?;
    source.map_or(Ok(None), |source| parse(&source, Some(path.clone()), options))
}

fn whole(node: &Node, namespace: &Str, is_prefix: bool) -> View {
    View::new(node, Selection::Itself, Filter::new(Some(namespace), is_prefix))
}

#[builtin(returns = "SimpleXMLElement|false")]
fn simplexml_load_file(
    filename: &Str,
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Throws<OrFalse<Object>> {
    let class = element_class(class_name)?;
    Ok(load(filename, options)?.map(|root| whole(&root, namespace_or_prefix, is_prefix).into_object(class)).into())
}

#[builtin(returns = "SimpleXMLElement|false")]
fn simplexml_load_string(
    data: &[u8],
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
    #[default(0)] options: i64,
    #[default("")] namespace_or_prefix: &Str,
    #[default(false)] is_prefix: bool,
) -> Throws<OrFalse<Object>> {
    let class = element_class(class_name)?;
    Ok(parse(data, None, options)?.map(|root| whole(&root, namespace_or_prefix, is_prefix).into_object(class)).into())
}

#[builtin(hidden)]
fn simplexml_construct(
    object: &Object,
    data: &Str,
    options: i64,
    is_url: bool,
    namespace: &Str,
    is_prefix: bool,
) -> Throws<()> {
    let root = if is_url { load(data, options)? } else { parse(data, None, options)? };
    let root = root.ok_or_else(|| throw_new("Exception", "String could not be parsed as XML"))?;
    object.native_or(|| whole(&root, namespace, is_prefix)).node.replace(root);
    Ok(())
}

#[builtin(returns = "?SimpleXMLElement")]
fn simplexml_import_dom(
    node: &Object,
    #[default("SimpleXMLElement")] class_name: Option<&Str>,
) -> Throws<Option<Object>> {
    let class = element_class(class_name)?;
    let node = node_of_any(node).ok_or_else(|| argument_type_error(1, "must be a valid XML node"))?;
    if node.document().is_none() {
        return warning("Imported Node must have associated Document").map(|()| None);
    }
    match if node.kind() == Kind::Document { node.elements().next() } else { Some(Node::clone(&node)) } {
        Some(element) if element.is_element() => Ok(Some(whole(&element, &Str::default(), false).into_object(class))),
        _ => warning("Invalid Nodetype to import").map(|()| None),
    }
}
