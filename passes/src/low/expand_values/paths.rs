//! Chains of attempts at one result: each leaves for the next if its case does not hold, and the last cannot fail.

use sengi_abi::tag::Kinds;
use sengi_dialects::Block;
use sengi_dialects::function::Heat;
use sengi_dialects::low::Jump;

use super::Expander;
use super::boxed::Boxed;

pub struct Paths {
    kinds: Kinds,
    heat: Heat,
    /// Where they meet, once there is more than one.
    join: Option<(Block, Boxed)>,
    /// The result of an attempt that turned out not to be able to fail.
    certain: Option<Boxed>,
}

impl Expander<'_> {
    pub(super) fn paths(&self, kinds: Kinds) -> Paths {
        Paths { kinds, heat: self.heat(), join: None, certain: None }
    }

    /// Whether code here runs often enough to be worth its size.
    pub(super) fn inlines(&self) -> bool {
        self.heat() >= Heat::Warm
    }
}

impl Paths {
    /// Has the attempts that follow laid out behind the usual code, if one has gone before.
    pub fn step_aside(&self, this: &mut Expander<'_>) {
        if self.join.is_some() {
            let block = this.block;
            this.func[block].heat = self.heat.min(Heat::Warm);
        }
    }

    /// Tries a fast path, where that is worth it.
    pub fn attempt<'w>(&mut self, this: &mut Expander<'w>, body: impl FnOnce(&mut Expander<'w>, Block) -> Boxed) {
        if self.heat >= Heat::Warm {
            self.always_attempt(this, body);
        }
    }

    /// Tries a path that is rare, after one that was tried first.
    pub fn attempt_seldom<'w>(
        &mut self,
        this: &mut Expander<'w>,
        body: impl FnOnce(&mut Expander<'w>, Block) -> Boxed,
    ) {
        let block = this.block;
        this.func[block].heat = Heat::Cold;
        self.always_attempt(this, body);
    }

    pub fn always_attempt<'w>(
        &mut self,
        this: &mut Expander<'w>,
        body: impl FnOnce(&mut Expander<'w>, Block) -> Boxed,
    ) {
        if self.certain.is_none() {
            let next = this.func.add_block(self.heat);
            let result = body(this, next);
            self.arrive(this, result);
            this.block = next;
        }
    }

    /// Handles the case that a value has one of these kinds. If it can have no other, there is no test, wherever this is.
    pub fn case<'w>(
        &mut self,
        this: &mut Expander<'w>,
        value: Boxed,
        kinds: Kinds,
        body: impl FnOnce(&mut Expander<'w>, Boxed) -> Boxed,
    ) {
        if kinds.contains(value.kinds) || (value.likely.intersects(kinds) && self.heat >= Heat::Warm) {
            self.unless_impossible(this, value, kinds, body);
        }
    }

    /// Like `case`, for one that the last resort does not cover.
    pub fn unless_impossible<'w>(
        &mut self,
        this: &mut Expander<'w>,
        value: Boxed,
        kinds: Kinds,
        body: impl FnOnce(&mut Expander<'w>, Boxed) -> Boxed,
    ) {
        if self.certain.is_none() && kinds.contains(value.kinds) {
            let value = if value.kinds.is_empty() { this.convert(value, kinds) } else { value };
            self.certain = Some(body(this, value));
        } else if value.kinds.intersects(kinds) {
            self.always_attempt(this, |this, next| {
                let value = this.require(value, kinds, next);
                body(this, value)
            });
        }
    }

    fn arrive(&mut self, this: &mut Expander<'_>, result: Boxed) {
        let (target, _) = *self.join.get_or_insert_with(|| {
            let block = this.func.add_block(self.heat);
            (block, this.add_boxed_parameter(block, self.kinds))
        });
        let arguments = this.flatten(result, self.kinds).to_vec();
        this.push(Jump { target, arguments });
    }

    /// Ends with a last resort that is rare if anything was tried before it.
    pub fn otherwise<'w>(self, this: &mut Expander<'w>, body: impl FnOnce(&mut Expander<'w>) -> Boxed) -> Boxed {
        if self.join.is_some() && self.certain.is_none() {
            let block = this.block;
            this.func[block].heat = Heat::Cold;
        }
        self.or_else(this, body)
    }

    pub fn or_else<'w>(mut self, this: &mut Expander<'w>, body: impl FnOnce(&mut Expander<'w>) -> Boxed) -> Boxed {
        let last = self.certain.unwrap_or_else(|| body(this));
        let Some((join, result)) = self.join else { return last };
        self.arrive(this, last);
        this.block = join;
        result
    }
}
