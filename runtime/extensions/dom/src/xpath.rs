//! `DOMXPath`, and the PHP functions that expressions may call.

use std::cell::{Cell, RefCell};

use sengi_core::error::{argument_error, argument_type_error, error, type_error};
use sengi_core::{Array, Callable, Key, Native, Object, Str, Throws, Tracer, Value, View, builtin};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::{Held, Kind, Namespace, Node};
use sengi_ext_libxml::xpath::{self, Environment, Object as Item};

use crate::faults::Fault;
use crate::lists;
use crate::objects::{dump, held, is_modern, node_of, optional_node, wrap};

const PHP_NAMESPACE: &str = "http://php.net/xpath";

#[derive(Default)]
struct Evaluator {
    root: RefCell<Option<Held>>,
    document: RefCell<Value>,
    uses_node_namespaces: Cell<bool>,
    namespaces: RefCell<Array>,
    allows_any_function: Cell<bool>,
    /// Closures by name, and by `{uri}name` for those with a namespace of their own.
    functions: RefCell<Array>,
}

impl Native for Evaluator {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.value(&self.document.borrow());
        tracer.array(&self.functions.borrow());
    }

    fn lists_virtual_properties(&self) -> bool {
        false
    }

    fn debug_properties(&self, object: &Object) -> Throws<Option<Array>> {
        dump(object, |name| dom_xpath_read(object, name))
    }
}

fn evaluator(object: &Object) -> Throws<&Evaluator> {
    object.native().ok_or_else(|| error("Invalid XPath Context"))
}

struct Query<'a> {
    evaluator: &'a Evaluator,
    node_namespaces: Vec<Namespace>,
    /// What callbacks have returned, which must outlive the query.
    returned: RefCell<Vec<Held>>,
}

fn to_value(item: Item) -> Value {
    match item {
        Item::Nodes(nodes) => lists::objects(&nodes).into(),
        Item::Boolean(boolean) => boolean.into(),
        Item::Number(number) => number.into(),
        Item::Text(text) => text.into(),
    }
}

impl Query<'_> {
    fn handler(&self, name: Option<Item>) -> Throws<Value> {
        let Item::Text(name) = name.ok_or_else(|| error("Function name must be passed as the first argument"))? else {
            return Err(type_error("Handler name must be a string"));
        };
        let functions = self.evaluator.functions.borrow().clone();
        match functions.get(&name) {
            Some(function) => Ok(function),
            None if self.evaluator.allows_any_function.get() => Ok(name.into()),
            None if functions.is_empty() => Err(error("No callbacks were registered")),
            None => Err(error(format_args!("No callback handler \"{name}\" registered"))),
        }
    }
}

impl Environment for Query<'_> {
    fn namespace(&self, prefix: &[u8]) -> Option<Str> {
        let own = self.node_namespaces.iter().find(|binding| binding.prefix[..] == *prefix);
        own.map(|binding| binding.uri.clone()).or_else(|| self.evaluator.namespaces.borrow().get(prefix)?.into_str())
    }

    fn call(&self, uri: &Str, name: &Str, arguments: Vec<Item>) -> Throws<Option<Item>> {
        let mut arguments = arguments.into_iter();
        let is_generic = *uri == *PHP_NAMESPACE && matches!(&name[..], b"function" | b"functionString");
        let own = self.evaluator.functions.borrow().get(Str::concat(&[b"{", uri, b"}", name]));
        let Some(function) = (if is_generic { Some(self.handler(arguments.next())?) } else { own }) else {
            return Ok(None);
        };
        let callable = match Callable::resolve(&function)? {
            Ok(callable) => callable,
            Err(reason) => return Err(error(format_args!("Invalid callback {}, {reason}", function.to_str()?))),
        };
        let wants_text = is_generic && *name == *"functionString";
        let convert =
            |item: Item| if wants_text && matches!(item, Item::Nodes(_)) { item.text().into() } else { to_value(item) };
        let result = callable.call_list(arguments.map(convert).collect())?;
        Ok(Some(match result.view() {
            View::Bool(boolean) => Item::Boolean(boolean),
            View::Object(object) => {
                let foreign = || {
                    type_error("Only objects that are instances of DOM nodes can be converted to an XPath expression")
                };
                let node = held(object).ok_or_else(foreign)?;
                self.returned.borrow_mut().push(node.clone());
                Item::Nodes(vec![Node::clone(&node)])
            }
            _ => Item::Text(result.to_str()?),
        }))
    }
}

#[builtin(hidden)]
fn dom_xpath_construct(object: &Object, document: &Object, uses_node_namespaces: bool) -> Throws<()> {
    let root = node_of(document)?;
    let evaluator = object.native_or(Evaluator::default);
    evaluator.root.replace(Some(root));
    evaluator.document.replace(document.into());
    evaluator.uses_node_namespaces.set(uses_node_namespaces);
    Ok(())
}

#[builtin(hidden)]
fn dom_xpath_read(object: &Object, name: &[u8]) -> Throws<Value> {
    let evaluator = object.native::<Evaluator>().ok_or_else(|| Fault::InvalidState.throw())?;
    let root = evaluator.root.borrow().clone();
    Ok(if name == b"document" { root.as_deref().map(wrap).into() } else { evaluator.uses_node_namespaces.get().into() })
}

#[builtin(hidden)]
fn dom_xpath_write(object: &Object, _name: &[u8], uses_node_namespaces: bool) -> Throws<()> {
    evaluator(object).map(|evaluator| evaluator.uses_node_namespaces.set(uses_node_namespaces))
}

fn run(
    object: &Object,
    expression: &[u8],
    context: Option<&Object>,
    uses_node_namespaces: Option<bool>,
    adapt: fn(Item) -> Item,
) -> Throws<Value> {
    let evaluator = evaluator(object)?;
    let root = evaluator.root.borrow().clone().ok_or_else(|| error("Invalid XPath Context"))?;
    let context =
        optional_node(context)?.or_else(|| Some(root.elements().next()?.hold())).unwrap_or_else(|| root.clone());
    if !context.shares_document_with(&root) {
        return Err(error("Node from wrong document"));
    }
    let uses_node_namespaces = uses_node_namespaces.unwrap_or(evaluator.uses_node_namespaces.get());
    let node_namespaces = if uses_node_namespaces { context.bindings_in_scope() } else { Vec::new() };
    let query = Query { evaluator, node_namespaces, returned: RefCell::default() };
    match xpath::evaluate(expression, &context, &query)?.map(adapt) {
        Ok(Item::Nodes(nodes)) if is_modern(&root) && nodes.iter().any(|node| node.kind() == Kind::Namespace) => {
            Err(Fault::NotSupported.saying(
                "The namespace axis is not well-defined in the living DOM specification. \
                 Use Dom\\Element::getInScopeNamespaces() or Dom\\Element::getDescendantNamespaces() instead.",
            ))
        }
        Ok(Item::Nodes(nodes)) => Ok(lists::fixed(&nodes, &root).into()),
        Ok(item) => Ok(to_value(item)),
        Err(complaint) => {
            complaint.report()?;
            if is_modern(&root) { Err(error("Could not evaluate XPath expression")) } else { Ok(Value::FALSE) }
        }
    }
}

#[builtin(hidden)]
fn dom_xpath_evaluate(
    object: &Object,
    expression: &[u8],
    context: Option<&Object>,
    uses_node_namespaces: Option<bool>,
) -> Throws<Value> {
    run(object, expression, context, uses_node_namespaces, |item| item)
}

#[builtin(hidden)]
fn dom_xpath_query(
    object: &Object,
    expression: &[u8],
    context: Option<&Object>,
    uses_node_namespaces: Option<bool>,
) -> Throws<Value> {
    let only_nodes = |item| if matches!(item, Item::Nodes(_)) { item } else { Item::Nodes(Vec::new()) };
    run(object, expression, context, uses_node_namespaces, only_nodes)
}

#[builtin(hidden)]
fn dom_xpath_register_namespace(object: &Object, prefix: &Str, uri: &Str) -> Throws<bool> {
    evaluator(object)?.namespaces.borrow_mut().insert(prefix, uri);
    Ok(!prefix.is_empty())
}

impl Evaluator {
    fn register(&self, name: Str, function: &Callable) {
        let mut functions = self.functions.take();
        functions.insert(name, function.to_closure());
        self.functions.replace(functions);
    }
}

#[builtin(hidden)]
fn dom_xpath_register_php_functions(object: &Object, allowed: &Value) -> Throws<()> {
    let evaluator = evaluator(object)?;
    let (functions, demand) = match allowed.view() {
        View::Null => {
            evaluator.allows_any_function.set(true);
            return Ok(());
        }
        View::Array(functions) => (functions.clone(), "an array with valid callbacks as values"),
        _ => (Array::of([allowed.clone()]), "a callable"),
    };
    for (key, function) in functions.iter() {
        let callable = Callable::resolve(&function)?
            .map_err(|reason| argument_type_error(1, format_args!("must be {demand}, {reason}")))?;
        evaluator.register(if let Key::String(name) = key { name } else { function.to_str()? }, &callable);
    }
    evaluator.allows_any_function.set(false);
    Ok(())
}

#[builtin(hidden)]
fn dom_xpath_register_php_function_ns(object: &Object, uri: &Str, name: &Str, function: &Callable) -> Throws<()> {
    if *uri == *PHP_NAMESPACE {
        return Err(argument_error(1, format_args!("must not be \"{PHP_NAMESPACE}\" because it is reserved by PHP")));
    }
    if !names::is_local_name(name) {
        return Err(argument_error(2, "must be a valid callback name"));
    }
    evaluator(object).map(|evaluator| evaluator.register(Str::concat(&[b"{", uri, b"}", name]), function))
}

#[builtin(hidden)]
fn dom_xpath_quote(text: &Str) -> Throws<Str> {
    if text.contains(&0) {
        return Err(argument_error(1, "must not contain any null bytes"));
    }
    let (mut parts, mut rest) = (Vec::new(), &text[..]);
    while !rest.is_empty() || parts.is_empty() {
        let [single, double] = [b'\'', b'"'].map(|quote| memchr::memchr(quote, rest).unwrap_or(rest.len()));
        let quote: &[u8] = if single >= double { b"'" } else { b"\"" };
        parts.push([quote, rest.split_off(..single.max(double)).unwrap_or_default(), quote].concat());
    }
    Ok(if let [only] = &parts[..] { only[..].into() } else { Str::concat(&[b"concat(", &parts.join(&b','), b")"]) })
}
