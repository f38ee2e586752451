//! The memory contract's verifiers, on functions that break each rule on purpose.

use sengi_abi::literal::Literal;
use sengi_abi::program::Position;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::function::Heat;
use sengi_dialects::memops::*;
use sengi_dialects::php::{Allocation, AllocationKind, Flavor, Typing};
use sengi_dialects::site::{Site, SiteKind, SiteState, Sites};
use sengi_dialects::types::Shape;
use sengi_dialects::verify::verify;
use sengi_dialects::{Block, Function, MemOps, Value};
use sengi_passes::generic::cse::cse;
use sengi_passes::generic::dead_code::dead_code;
use sengi_passes::generic::editor::Cursor;

struct Builder(Cursor<MemOps>);

impl Builder {
    fn new() -> Builder {
        let mut func = Function::new("f".into(), Heat::Hot);
        func.origins.alloc(Position { callee: 0, line: 1, caller: Position::OUTERMOST });
        Builder(Cursor::new(func))
    }

    fn allocate(&mut self, what: Allocation, site_kind: SiteKind, kind: AllocationKind) -> Value {
        let (site, ty) = (self.0.func.sites.mint(site_kind, 1), Typing::exactly(what.shape()));
        self.0.emit(Allocate { site, what, operands: Vec::new(), kind }, ty)
    }

    fn string(&mut self, kind: AllocationKind) -> Value {
        self.allocate(Allocation::String, SiteKind::String, kind)
    }

    fn release(&mut self, value: Value) {
        self.0.push(Release { value, flavor: Flavor::String });
    }

    fn inspect(&mut self, value: Value) {
        self.0.emit(Is { value, shape: Tag::Int.into() }, Typing::exactly(Tag::Bool.into()));
    }

    /// Something that may throw, and the block that it then leaves for.
    fn may_throw(&mut self) -> Block {
        let handler = self.0.func.add_block(Heat::Cold);
        self.0.emit_all(CheckPending {}, [], Some(handler));
        handler
    }

    fn end(&mut self) {
        self.0.push(Return { value: None, representation: Shape::of(Kinds::VARIABLE) });
    }

    fn verdict(mut self) -> String {
        self.end();
        verify(&self.0.func).map_or_else(|violation| violation.0, |()| "sound".to_owned())
    }
}

/// The verdict on a function that makes one string, does `middle` and releases it.
fn around_a_string(middle: impl FnOnce(&mut Builder, Value)) -> String {
    let mut builder = Builder::new();
    let text = builder.string(AllocationKind::RcHeap);
    middle(&mut builder, text);
    builder.release(text);
    builder.verdict()
}

fn site_of(func: &Function<MemOps>) -> &Site {
    func.insts().find_map(|inst| inst.get::<Allocate>()).map(|it| &it.site).unwrap()
}

#[test]
fn each_rule_of_provenance_is_checked() {
    assert_eq!(around_a_string(|_, _| {}), "sound");
    let forgets_to_retire = |it: &mut Builder, _| _ = it.0.func.sites.mint(SiteKind::Array, 1);
    assert_eq!(around_a_string(forgets_to_retire), "site1 is live, but nothing holds it");
    // The types rule this out within one registry, so the token comes from another.
    let retires_early = |it: &mut Builder, _| it.0.func.sites.retire(Sites::default().mint(SiteKind::String, 1));
    assert_eq!(around_a_string(retires_early), "site0 is in use but not live");
    assert_eq!(around_a_string(|it, _| it.0.func.sites = Sites::default()), "site0 is unknown");
    let forgets_to_fork = |it: &mut Builder, _| {
        let sites = std::mem::take(&mut it.0.func.sites);
        it.string(AllocationKind::RcHeap);
        it.0.func.sites = sites;
    };
    assert_eq!(around_a_string(forgets_to_fork), "site0 is held twice");
    let mistakes_kind =
        |it: &mut Builder, _| _ = it.allocate(Allocation::String, SiteKind::Array, AllocationKind::RcHeap);
    assert_eq!(around_a_string(mistakes_kind), "site1 is no string site");
}

#[test]
fn only_alike_sites_without_identity_are_aliased() {
    let aliased = |kinds: [SiteKind; 2]| {
        around_a_string(|builder, _| {
            let sites = &mut builder.0.func.sites;
            let [gone, survivor] = kinds.map(|kind| sites.mint(kind, 1));
            sites.alias(gone, survivor.id());
            sites.retire(survivor);
        })
    };
    assert_eq!(aliased([SiteKind::Array; 2]), "sound");
    assert_eq!(aliased([SiteKind::Array, SiteKind::String]), "site1 is an alias of no other array site");
    assert_eq!(aliased([SiteKind::Object; 2]), "site1 has an identity, and is an alias");
}

#[test]
fn cse_aliases_values_but_not_objects_and_deletion_retires() {
    let mut builder = Builder::new();
    for what in [Allocation::String, Allocation::String, Allocation::Reference, Allocation::Reference] {
        builder.allocate(what.clone(), what.kind(), AllocationKind::RcHeap);
    }
    builder.end();
    let states = |func: &Function<MemOps>| func.sites.iter().map(|(_, record)| record.state).collect::<Vec<_>>();
    let (func, live) = (cse(builder.0.func), SiteState::Live);
    let alias = SiteState::Aliased(site_of(&func).id());
    assert_eq!(states(&func), [live, alias, live, live]);
    assert_eq!(states(&dead_code(func)), [SiteState::Retired, alias, live, live]);
}

#[test]
fn counts_must_balance() {
    let retain = |it: &mut Builder, value| it.0.push(Retain { value, flavor: Flavor::String });
    assert_eq!(around_a_string(retain), "v0 is never released in b0");
    assert_eq!(around_a_string(Builder::release), "v0 is used after its release in b0");
    let gives_away_a_constant = |it: &mut Builder, _| {
        let constant = it.0.emit(Const { value: Literal::string("text") }, Typing::exactly(Tag::String.into()));
        it.release(constant);
    };
    assert_eq!(around_a_string(gives_away_a_constant), "v1 is given away without a count in b0");
}

#[test]
fn counts_must_balance_on_throw_exits_and_where_paths_meet() {
    let throwing = |in_handler: fn(&mut Builder, Value, Block)| {
        around_a_string(|builder, text| {
            let (handler, after) = (builder.may_throw(), builder.0.sibling());
            builder.0.jump(after);
            builder.0.block = handler;
            in_handler(builder, text, after);
            builder.0.block = after;
        })
    };
    let cleans_up = |it: &mut Builder, text, _| {
        it.release(text);
        it.end();
    };
    assert_eq!(throwing(cleans_up), "sound");
    assert_eq!(throwing(|it, _, _| it.end()), "v0 is never released in b1");
    let comes_back_with_more = |it: &mut Builder, value, after| {
        it.0.push(Retain { value, flavor: Flavor::String });
        it.0.jump(after);
    };
    assert_eq!(throwing(comes_back_with_more), "the ways into b2 differ in their counts of v0 in b1");
}

#[test]
fn arena_scopes_are_left_and_hold_nothing_after_that() {
    let scoped = |rest: fn(&mut Builder, Value, Value)| {
        let mut builder = Builder::new();
        let mark = builder.0.emit(ArenaEnter {}, Typing::WORD);
        let text = builder.string(AllocationKind::Arena);
        rest(&mut builder, text, mark);
        builder.verdict()
    };
    fn leave(builder: &mut Builder, text: Value, mark: Value) {
        builder.release(text);
        builder.0.push(ArenaLeave { mark });
    }
    assert_eq!(scoped(leave), "sound");
    assert_eq!(scoped(|it, text, _| it.release(text)), "b0 returns without leaving the arena");
    let uses_late = |it: &mut Builder, text, mark| {
        it.0.push(ArenaLeave { mark });
        it.inspect(text);
        leave(it, text, mark);
    };
    assert_eq!(scoped(uses_late), "b0 uses what is in a scope that it has left");

    let mut unscoped = Builder::new();
    let text = unscoped.string(AllocationKind::Arena);
    unscoped.release(text);
    assert_eq!(unscoped.verdict(), "b0 allocates outside every scope");
}
