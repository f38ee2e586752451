//! `querySelector` and its kin.

mod syntax;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use sengi_core::{Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::{Kind, Node};

use self::syntax::{Peers, Selector, Test};
use crate::faults::Fault;
use crate::objects::{is_html_element, is_in_html5, node_of, value_of};

struct Matcher {
    scope: Node,
    /// By the addresses of a part of a selector, a node and an anchor. It keeps backtracking from being exponential.
    verdicts: RefCell<FxHashMap<[usize; 3], bool>>,
    /// By the addresses of a test and an element: which of its peers it is.
    ranks: RefCell<FxHashMap<[usize; 2], i64>>,
}

/// The nodes from which a combinator leads to this one.
fn origins(combinator: u8, node: &Node) -> impl Iterator<Item = Node> {
    let step = move |node: &Node| match combinator {
        b' ' | b'>' => node.parent().filter(Node::is_element),
        _ => node.preceding_siblings().find(Node::is_element),
    };
    std::iter::successors(step(node), step).take(if matches!(combinator, b'>' | b'+') { 1 } else { usize::MAX })
}

fn compares(own: &[u8], operator: u8, value: &[u8]) -> bool {
    match operator {
        b'=' => own == value,
        b'|' => matches!(own.strip_prefix(value), Some([] | [b'-', ..])),
        _ if value.is_empty() => false,
        b'~' => names::words(own).any(|word| word == value),
        b'^' => own.starts_with(value),
        b'$' => own.ends_with(value),
        _ => memchr::memmem::find(own, value).is_some(),
    }
}

impl Matcher {
    fn any(&self, selectors: &[Selector], element: &Node) -> bool {
        selectors.iter().any(|selector| self.matches(selector, element, None))
    }

    /// In `:has`, the first combinator starts from the anchor.
    fn matches(&self, selector: &[(u8, Vec<Test>)], element: &Node, anchor: Option<&Node>) -> bool {
        let Some(((combinator, tests), before)) = selector.split_last() else { return anchor == Some(element) };
        if !tests.iter().all(|test| self.passes(test, element)) {
            return false;
        }
        if before.is_empty() && anchor.is_none() {
            return true;
        }
        let key = [std::ptr::from_ref(tests) as usize, element.address(), anchor.map_or(0, Node::address)];
        let known = self.verdicts.borrow().get(&key).copied();
        let verdict =
            known.unwrap_or_else(|| origins(*combinator, element).any(|origin| self.matches(before, &origin, anchor)));
        self.verdicts.borrow_mut().insert(key, verdict);
        verdict
    }

    fn rank(&self, test: &Test, element: &Node, from_end: bool, among: &Peers) -> Option<i64> {
        let key = |node: &Node| [std::ptr::from_ref(test) as usize, node.address()];
        if !self.ranks.borrow().contains_key(&key(element)) {
            let is_peer = |other: &Node| match among {
                Peers::All => true,
                Peers::SameType => other.name() == element.name() && other.uri() == element.uri(),
                Peers::Matching(selectors) => self.any(selectors, other),
            };
            if !is_peer(element) {
                return None;
            }
            let mut peers: Vec<_> =
                element.parent().map_or(vec![element.clone()], |it| it.elements().filter(is_peer).collect());
            if from_end {
                peers.reverse();
            }
            self.ranks.borrow_mut().extend(peers.iter().map(key).zip(1..));
        }
        self.ranks.borrow().get(&key(element)).copied()
    }

    fn passes(&self, test: &Test, element: &Node) -> bool {
        match test {
            Test::Name(name) if is_html_element(element) && is_in_html5(element) => {
                element.name().eq_ignore_ascii_case(name)
            }
            Test::Name(name) => element.is_named(name),
            Test::Attribute { name, operator, value, ignores_case } => {
                let Some(own) = crate::attributes::named(element, name).map(|it| it.text()) else { return false };
                let fold = |text: &Str| if *ignores_case { text.lowercase() } else { text.clone() };
                operator.is_none_or(|operator| compares(&fold(&own), operator, &fold(value)))
            }
            Test::Position { step, offset, from_end, among } => {
                self.rank(test, element, *from_end, among).is_some_and(|rank| {
                    if *step == 0 {
                        rank == *offset
                    } else {
                        (rank - offset) % step == 0 && (rank - offset) / step >= 0
                    }
                })
            }
            Test::Is(selectors) => self.any(selectors, element),
            Test::Not(selectors) => !self.any(selectors, element),
            Test::Has(selectors) => selectors.iter().any(|selector| {
                let siblings = element.following_siblings().take(if matches!(selector[0].0, b'+' | b'~') {
                    usize::MAX
                } else {
                    0
                });
                let mut candidates = element.descendants().chain(siblings.flat_map(|it| it.subtree()));
                candidates.any(|it| it.is_element() && self.matches(selector, &it, Some(element)))
            }),
            Test::State(state) => self.is_in_state(element, state),
        }
    }

    fn is_in_state(&self, element: &Node, state: &str) -> bool {
        let has = |name| element.attribute(name).is_some();
        let is = |names: &str| names.split(' ').any(|name| element.is_named(name));
        let is_editable = || is("input textarea") && !has("readonly") && !has("disabled");
        match state {
            "scope" if self.scope.is_element() => *element == self.scope,
            "root" | "scope" => element.parent().is_some_and(|parent| parent.kind() == Kind::Document),
            "empty" => element.children().all(|child| matches!(child.kind(), Kind::Comment | Kind::Instruction)),
            "link" | "any-link" => is("a area") && has("href"),
            "checked" => (is("input") && has("checked")) || (is("option") && has("selected")),
            "disabled" | "enabled" => {
                is("button input select textarea optgroup option fieldset") && has("disabled") == (state == "disabled")
            }
            "required" | "optional" => is("input select textarea") && has("required") == (state == "required"),
            "read-write" | "read-only" => is_editable() == (state == "read-write"),
            "placeholder-shown" => is("input textarea") && has("placeholder"),
            // Nobody points at, visits or types into this document.
            _ => false,
        }
    }
}

fn select<I: Iterator<Item = Node>>(
    scope: &Node,
    text: &[u8],
    candidates: I,
) -> Throws<impl Iterator<Item = Node> + use<I>> {
    let selectors = syntax::parse(text).map_err(|rest| {
        let token = if rest.is_empty() { "END-OF-FILE".into() } else { Str::from(rest) };
        Fault::Syntax.saying(format_args!("Invalid selector (Selectors. Unexpected token: {token})"))
    })?;
    let matcher = Matcher { scope: scope.clone(), verdicts: RefCell::default(), ranks: RefCell::default() };
    Ok(candidates.filter(move |node| node.is_element() && matcher.any(&selectors, node)))
}

#[builtin(hidden)]
fn dom_query_selector(scope: &Object, selectors: &[u8]) -> Throws<Value> {
    let scope = node_of(scope)?;
    Ok(value_of(select(&scope, selectors, scope.descendants())?.next()))
}

#[builtin(hidden)]
fn dom_query_selector_all(scope: &Object, selectors: &[u8]) -> Throws<Object> {
    let scope = node_of(scope)?;
    Ok(crate::lists::fixed(&select(&scope, selectors, scope.descendants())?.collect::<Vec<_>>(), &scope))
}

#[builtin(hidden)]
fn dom_closest(element: &Object, selectors: &[u8]) -> Throws<Value> {
    let element = node_of(element)?;
    Ok(value_of(select(&element, selectors, element.lineage())?.next()))
}

#[builtin(hidden)]
fn dom_matches(element: &Object, selectors: &[u8]) -> Throws<bool> {
    let element = node_of(element)?;
    Ok(select(&element, selectors, element.lineage().take(1))?.next().is_some())
}
