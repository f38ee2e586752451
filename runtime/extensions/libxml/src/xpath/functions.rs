//! The core function library.

use memchr::memmem::find;
use sengi_core::Str;

use super::evaluation::{Context, sort};
use super::{Object, Outcome, invalid, number_in};
use crate::names;
use crate::tree::Node;

/// The least and the most arguments.
fn arity(name: &[u8]) -> Option<(usize, usize)> {
    Some(match name {
        b"last" | b"position" | b"true" | b"false" => (0, 0),
        b"local-name" | b"namespace-uri" | b"name" | b"string" | b"string-length" | b"normalize-space" | b"number" => {
            (0, 1)
        }
        b"count" | b"id" | b"boolean" | b"not" | b"lang" | b"sum" | b"floor" | b"ceiling" | b"round" => (1, 1),
        b"starts-with" | b"contains" | b"substring-before" | b"substring-after" => (2, 2),
        b"substring" => (2, 3),
        b"translate" => (3, 3),
        b"concat" => (2, usize::MAX),
        _ => return None,
    })
}

fn round(number: f64) -> f64 {
    (if number - number.floor() >= 0.5 { number.ceil() } else { number.floor() }).copysign(number)
}

fn substring(text: &[u8], start: f64, length: Option<f64>) -> Str {
    let range = round(start)..length.map_or(f64::INFINITY, |length| round(start) + round(length));
    let text = String::from_utf8_lossy(text);
    let kept = (1..).zip(text.chars()).filter(|&(position, _): &(u32, char)| range.contains(&f64::from(position)));
    kept.map(|(_, character)| character).collect::<String>().into()
}

fn translate(texts: [Str; 3]) -> Str {
    let [text, from, to] = texts.map(|text| String::from_utf8_lossy(&text).chars().collect::<Vec<_>>());
    let replace = |character| match from.iter().position(|&it| it == character) {
        Some(index) => to.get(index).copied(),
        None => Some(character),
    };
    text.into_iter().filter_map(replace).collect::<String>().into()
}

impl Context<'_> {
    pub(super) fn call(&self, name: &[u8], mut arguments: Vec<Object>) -> Outcome<Option<Object>> {
        let Some((least, most)) = arity(name) else { return Ok(None) };
        if !(least..=most).contains(&arguments.len()) {
            return invalid(1212, "Invalid number of arguments");
        }
        if arguments.is_empty() {
            arguments.push(Object::Nodes(vec![self.node.clone()]));
        }
        let text = |index: usize| arguments[index].text();
        let nodes = || arguments[0].clone().into_nodes();
        let of_first = |part: fn(&Node) -> Str| Ok(Object::Text(nodes()?.first().map(part).unwrap_or_default()));
        Ok(Some(match name {
            b"last" => Object::Number(self.size as f64),
            b"position" => Object::Number(self.position as f64),
            b"true" | b"false" => Object::Boolean(name == b"true"),
            b"local-name" => of_first(Node::name)?,
            b"namespace-uri" => of_first(Node::uri)?,
            b"name" => of_first(Node::qualified_name)?,
            b"string" => Object::Text(text(0)),
            b"string-length" => Object::Number(names::character_count(&text(0)) as f64),
            b"normalize-space" => Object::Text(names::collapse(&text(0))),
            b"number" => Object::Number(arguments[0].number()),
            b"count" => Object::Number(nodes()?.len() as f64),
            b"id" => Object::Nodes(self.elements_by_id(&arguments[0])),
            b"boolean" => Object::Boolean(arguments[0].boolean()),
            b"not" => Object::Boolean(!arguments[0].boolean()),
            b"lang" => Object::Boolean(self.node.inherited("lang").is_some_and(|own| {
                matches!(own.lowercase().strip_prefix(&text(0).lowercase()[..]), Some([] | [b'-', ..]))
            })),
            b"sum" => Object::Number(nodes()?.iter().fold(0.0, |sum, node| sum + number_in(&node.text()))),
            b"floor" => Object::Number(arguments[0].number().floor()),
            b"ceiling" => Object::Number(arguments[0].number().ceil()),
            b"round" => Object::Number(round(arguments[0].number())),
            b"starts-with" => Object::Boolean(text(0).starts_with(&text(1))),
            b"contains" => Object::Boolean(find(&text(0), &text(1)).is_some()),
            b"substring-before" => Object::Text(text(0).slice(..find(&text(0), &text(1)).unwrap_or(0))),
            b"substring-after" => {
                let (whole, part) = (text(0), text(1));
                Object::Text(find(&whole, &part).map(|start| whole.slice(start + part.len()..)).unwrap_or_default())
            }
            b"substring" => {
                Object::Text(substring(&text(0), arguments[1].number(), arguments.get(2).map(Object::number)))
            }
            b"translate" => Object::Text(translate([0, 1, 2].map(text))),
            _ => {
                Object::Text(arguments.iter().flat_map(|argument| argument.text().to_vec()).collect::<Vec<_>>().into())
            }
        }))
    }

    fn elements_by_id(&self, ids: &Object) -> Vec<Node> {
        let lists =
            if let Object::Nodes(nodes) = ids { nodes.iter().map(Node::text).collect() } else { vec![ids.text()] };
        let ids = lists.iter().flat_map(|list| names::words(list));
        let mut elements = ids.filter_map(|id| self.node.document()?.element_by_id(id)).collect();
        sort(&mut elements);
        elements
    }
}
