//! Expands arithmetic, comparisons, casts and primitives.

use std::mem::offset_of;

use sengi_abi::entry::Entry;
use sengi_abi::import::Variable;
use sengi_abi::layout::{ArrayLayout, BYTE_STRING_STRIDE, ObjectLayout, StringLayout};
use sengi_abi::literal::Literal;
use sengi_abi::operator::{BinaryOp, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::low::{Compute, Select};
use sengi_dialects::php::Primitive;
use sengi_dialects::resumable::Compare;
use sengi_dialects::word::{Access, Condition, Conversion, Operator, Width};
use sengi_dialects::{Block, Value};

use super::Expander;
use super::boxed::Boxed;

const LENGTH: usize = offset_of!(StringLayout, length);
const _: () = assert!(LENGTH == offset_of!(ArrayLayout, length));

fn integer_operator(op: BinaryOp) -> Option<Operator> {
    Some(match op {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Sub => Operator::Sub,
        BinaryOp::Mul => Operator::Mul,
        BinaryOp::Mod => Operator::Rem,
        BinaryOp::BitAnd => Operator::And,
        BinaryOp::BitOr => Operator::Or,
        BinaryOp::BitXor => Operator::Xor,
        BinaryOp::Shl => Operator::Shl,
        BinaryOp::Shr => Operator::Sar,
        BinaryOp::Div | BinaryOp::Pow | BinaryOp::Concat => return None,
    })
}

fn float_operator(op: BinaryOp) -> Option<Operator> {
    Some(match op {
        BinaryOp::Add => Operator::FloatAdd,
        BinaryOp::Sub => Operator::FloatSub,
        BinaryOp::Mul => Operator::FloatMul,
        BinaryOp::Div => Operator::FloatDiv,
        _ => return None,
    })
}

/// Whether `==` against this string is the same as `===` for every other string.
fn is_never_numeric(literal: Option<&Option<Literal>>) -> bool {
    matches!(literal, Some(Some(Literal::String(text))) if text.first().is_none_or(|&first| first > b'9' || b"!\"#$%&'()*,/".contains(&first)))
}

impl Expander<'_> {
    /// An integer operation that exits where PHP's would not simply be the machine's.
    pub(super) fn checked(&mut self, op: Operator, left: Value, right: Value, exit: Block) -> Value {
        match op {
            Operator::Add | Operator::Sub | Operator::Mul => {
                return self.emit_exiting(Compute { op, left, right }, Width::Word, Some(exit));
            }
            Operator::Div | Operator::Rem => {
                let shifted = self.compute_with(Operator::Add, right, 1);
                let is_zero_or_minus_one = self.holds_for(Condition::BelowOrEqual, shifted, 1);
                self.exit_if(is_zero_or_minus_one, exit);
            }
            Operator::Shl | Operator::Sar => {
                let limit = self.bits(64);
                self.require_below(right, limit, exit);
            }
            _ => {}
        }
        self.compute(op, left, right)
    }

    pub(super) fn float_arithmetic(&mut self, op: Operator, left: Value, right: Value, exit: Option<Block>) -> Value {
        if let (Operator::FloatDiv, Some(exit)) = (op, exit) {
            let zero = self.constant(Width::Float, 0);
            let is_zero = self.holds(Condition::FloatEqual, right, zero);
            self.exit_if(is_zero, exit);
        }
        self.compute(op, left, right)
    }

    /// A number as a float.
    pub(super) fn widen(&mut self, number: Boxed) -> Value {
        let mut paths = self.paths(Kinds::FLOAT);
        paths.unless_impossible(self, number, Kinds::FLOAT, |_, float| float);
        let widened = paths.or_else(self, |this| {
            let float = this.conversion(Conversion::IntToFloat, number.payload);
            this.boxed(Tag::Float, float)
        });
        widened.payload
    }

    /// `/` on ints, which gives an int if nothing remains.
    fn quotient(&mut self, left: Boxed, right: Boxed, exit: Block) -> Boxed {
        let remainder = self.checked(Operator::Rem, left.payload, right.payload, exit);
        let mut paths = self.paths(Kinds::NUMBER);
        paths.always_attempt(self, |this, is_inexact| {
            let remains = this.holds_for(Condition::NotEqual, remainder, 0);
            this.exit_if(remains, is_inexact);
            let whole = this.compute(Operator::Div, left.payload, right.payload);
            this.boxed(Tag::Int, whole)
        });
        paths.or_else(self, |this| {
            let (left, right) = (this.widen(left), this.widen(right));
            let fraction = this.compute(Operator::FloatDiv, left, right);
            this.boxed(Tag::Float, fraction)
        })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Boxed, right: Boxed) -> Boxed {
        let (all, has_float) = (left.kinds | right.kinds, left.kinds == Kinds::FLOAT || right.kinds == Kinds::FLOAT);
        match (integer_operator(op), float_operator(op)) {
            (Some(op @ (Operator::And | Operator::Or | Operator::Xor)), _) if all == Kinds::INT => {
                let result = self.compute(op, left.payload, right.payload);
                return self.boxed(Tag::Int, result);
            }
            (Some(_), Some(op)) if has_float && Kinds::NUMBER.contains(all) => {
                let (left, right) = (self.widen(left), self.widen(right));
                let result = self.compute(op, left, right);
                return self.boxed(Tag::Float, result);
            }
            _ => {}
        }

        let mut paths = self.paths(self.result_kinds(0));
        if let Some(op) = integer_operator(op)
            && (left.likely & right.likely).contains(Kinds::INT)
        {
            paths.attempt(self, |this, next| {
                let [left, right] = [left, right].map(|it| this.require(it, Kinds::INT, next).payload);
                let result = this.checked(op, left, right, next);
                this.boxed(Tag::Int, result)
            });
        }
        if op == BinaryOp::Div && (left.likely & right.likely).contains(Kinds::INT) {
            paths.attempt(self, |this, next| {
                let [left, right] = [left, right].map(|it| this.require(it, Kinds::INT, next));
                this.quotient(left, right, next)
            });
        }
        let is_likely_float = |it: Boxed| it.likely.contains(Kinds::FLOAT) && Kinds::SCALAR.contains(it.likely);
        if let Some(op) = float_operator(op)
            && let Some(float) = [left, right].into_iter().position(is_likely_float)
            && left.kinds.intersects(Kinds::NUMBER) & right.kinds.intersects(Kinds::NUMBER)
        {
            paths.attempt(self, |this, next| {
                let kinds = |index| if index == float { Kinds::FLOAT } else { Kinds::NUMBER };
                let (left, right) = (this.require(left, kinds(0), next), this.require(right, kinds(1), next));
                let (left, right) = (this.widen(left), this.widen(right));
                let result = this.float_arithmetic(op, left, right, Some(next));
                this.boxed(Tag::Float, result)
            });
        }
        paths.otherwise(self, |this| {
            let words = [&this.pair(left)[..], &this.pair(right), &[this.bits(op as i64)]].concat();
            this.call_entry(Entry::Binary, &words)
        })
    }

    fn order(&mut self, op: Comparison, left: Value, right: Value) -> Boxed {
        use Condition::*;
        let (equal, less, at_most) = match self.func.values[left] {
            Width::Word => (Equal, Less, LessOrEqual),
            Width::Float => (FloatEqual, FloatLess, FloatLessOrEqual),
        };
        let holds = match op {
            Comparison::Equal | Comparison::Identical => self.holds(equal, left, right),
            Comparison::Less => self.holds(less, left, right),
            Comparison::LessOrEqual => self.holds(at_most, left, right),
            Comparison::Spaceship => {
                // What is neither less nor equal, as `NAN` is, counts as greater.
                let (is_less, is_at_most, one) =
                    (self.holds(less, left, right), self.holds(at_most, left, right), self.bits(1));
                let is_greater = self.compute(Operator::Sub, one, is_at_most);
                let sign = self.compute(Operator::Sub, is_greater, is_less);
                return self.boxed(Tag::Int, sign);
            }
        };
        self.boxed(Tag::Bool, holds)
    }

    pub(super) fn compare(&mut self, Compare { op, left, right }: Compare) -> Boxed {
        let is_textual =
            op == Comparison::Equal && [left, right].iter().any(|it| is_never_numeric(self.literals.get(it)));
        let (left, right) = (self.get(left), self.get(right));
        let all = left.kinds | right.kinds;
        if all == Kinds::INT || (all == Kinds::BOOL && op != Comparison::Spaceship) {
            return self.order(op, left.payload, right.payload);
        }
        if op == Comparison::Identical {
            return self.identical(left, right);
        }
        if Kinds::NUMBER.contains(all) && (left.kinds == Kinds::FLOAT || right.kinds == Kinds::FLOAT) {
            let (left, right) = (self.widen(left), self.widen(right));
            return self.order(op, left, right);
        }

        let mut paths = self.paths(self.result_kinds(0));
        let likely = left.likely & right.likely;
        let floats = if Kinds::SCALAR.contains(likely) { Kinds::FLOAT } else { Kinds::empty() };
        for kinds in [Kinds::INT, floats, if is_textual { Kinds::STRING } else { Kinds::empty() }] {
            if likely.intersects(kinds) {
                paths.attempt(self, |this, next| {
                    let [left, right] = [left, right].map(|it| this.require(it, kinds, next));
                    if kinds == Kinds::STRING {
                        this.same_text(left, right)
                    } else {
                        this.order(op, left.payload, right.payload)
                    }
                });
            }
        }
        paths.otherwise(self, |this| {
            let words = [this.pair(left), this.pair(right)].concat();
            let result = this.call_entry(if op == Comparison::Equal { Entry::Equal } else { Entry::Compare }, &words);
            let zero = this.bits(0);
            if matches!(op, Comparison::Less | Comparison::LessOrEqual) {
                this.order(op, result.payload, zero)
            } else {
                result
            }
        })
    }

    fn identical(&mut self, left: Boxed, right: Boxed) -> Boxed {
        let common = left.kinds & right.kinds;
        let by_runtime = |this: &mut Self| {
            let words = [this.pair(left), this.pair(right)].concat();
            this.call_entry(Entry::Identical, &words)
        };
        let mut paths = self.paths(Kinds::BOOL);
        match common.single() {
            Some(tag) if tag != Tag::Array && (self.inlines() || tag != Tag::String) => {
                paths.always_attempt(self, |this, next| {
                    let [left, right] = [left, right].map(|it| this.require(it, common, next));
                    match tag {
                        Tag::Null => this.truth(true),
                        Tag::String => this.same_text(left, right),
                        _ => this.order(Comparison::Identical, left.payload, right.payload),
                    }
                });
                paths.or_else(self, |this| this.truth(false))
            }
            _ => {
                for kinds in [Kinds::INT, Kinds::OBJECT]
                    .into_iter()
                    .filter(|&kinds| (left.likely & right.likely).contains(kinds))
                    .take(1)
                {
                    paths.attempt(self, |this, next| {
                        let [left, right] = [left, right].map(|it| this.require(it, kinds, next).payload);
                        this.order(Comparison::Identical, left, right)
                    });
                }
                paths.otherwise(self, by_runtime)
            }
        }
    }

    /// Most unequal strings differ in their length or their first byte.
    fn same_text(&mut self, left: Boxed, right: Boxed) -> Boxed {
        let mut paths = self.paths(Kinds::BOOL);
        let lengths = [left, right].map(|it| self.fetch(Access::Word, it.payload, LENGTH));
        paths.always_attempt(self, |this, next| {
            let is_equal = this.holds(Condition::Equal, lengths[0], lengths[1]);
            this.exit_if(is_equal, next);
            this.truth(false)
        });
        paths.always_attempt(self, |this, next| {
            let (one, zero) = (this.bits(1), this.bits(0));
            this.require_equal(lengths[0], one, next);
            let [left, right] = [left, right].map(|it| this.byte_at(it.payload, zero));
            this.order(Comparison::Identical, left, right)
        });
        paths.always_attempt(self, |this, next| {
            this.require_equal(left.payload, right.payload, next);
            this.truth(true)
        });
        paths.otherwise(self, |this| {
            let words = [this.pair(left), this.pair(right)].concat();
            this.call_entry(Entry::Identical, &words)
        })
    }

    pub(super) fn cast(&mut self, to: Tag, value: Boxed) -> Boxed {
        let mut paths = self.paths(Kinds::of(to));
        paths.case(self, value, Kinds::of(to), |this, same| this.retain(same));
        let is_not_zero = |this: &mut Self, word| {
            let holds = this.holds_for(Condition::NotEqual, word, 0);
            this.boxed(Tag::Bool, holds)
        };
        // A value that could be anything gets only the first few cases.
        let is_predicted = !value.likely.contains(Kinds::MIXED);
        let entry = match to {
            Tag::Bool => {
                paths.case(self, value, Kinds::NULL, |this, _| this.truth(false));
                if is_predicted {
                    paths.case(self, value, Kinds::INT, |this, int| is_not_zero(this, int.payload));
                    if value.likely.contains(Kinds::OBJECT) {
                        // Only an object with native state can be false.
                        paths.attempt(self, |this, next| {
                            let object = this.require(value, Kinds::OBJECT, next).payload;
                            this.require_field(Access::Word, object, offset_of!(ObjectLayout, extra), 0, next);
                            this.truth(true)
                        });
                    }
                    paths.case(self, value, Kinds::ARRAY, |this, array| {
                        let length = this.fetch(Access::Word, array.payload, LENGTH);
                        is_not_zero(this, length)
                    });
                }
                Entry::ToBool
            }
            Tag::Int if value.kinds == Kinds::BOOL => return self.boxed(Tag::Int, value.payload),
            Tag::Int => Entry::ToInt,
            Tag::Float => {
                paths.case(self, value, Kinds::INT, |this, int| {
                    let float = this.widen(int);
                    this.boxed(Tag::Float, float)
                });
                Entry::ToFloat
            }
            Tag::String => Entry::ToString,
            Tag::Array => Entry::ToArray,
            _ => Entry::ToObject,
        };
        paths.otherwise(self, |this| {
            let words = this.pair(value);
            this.call_entry(entry, &words)
        })
    }

    fn byte_at(&mut self, text: Value, index: Value) -> Value {
        // In this order the first sum does not change in a loop over the text.
        let header = self.bits(size_of::<StringLayout>() as i64);
        let start = self.compute(Operator::Add, text, header);
        let address = self.compute(Operator::Add, start, index);
        self.fetch(Access::Byte, address, 0)
    }

    pub(super) fn checked_byte(&mut self, text: Value, index: Value, exit: Block) -> Value {
        let length = self.fetch(Access::Word, text, LENGTH);
        self.require_below(index, length, exit);
        self.byte_at(text, index)
    }

    fn only_byte(&mut self, value: Boxed) -> Value {
        let mut paths = self.paths(Kinds::INT);
        paths.always_attempt(self, |this, next| {
            let (text, start) = (this.require(value, Kinds::STRING, next).payload, this.bits(0));
            this.require_field(Access::Word, text, LENGTH, 1, next);
            let byte = this.byte_at(text, start);
            this.boxed(Tag::Int, byte)
        });
        paths.otherwise(self, |this| this.literal(&Literal::Int(-1))).payload
    }

    pub(super) fn character(&mut self, byte: Value) -> Value {
        let (table, offset) =
            (self.variable(Variable::Bytes), self.compute_with(Operator::Shl, byte, BYTE_STRING_STRIDE.ilog2().into()));
        self.compute(Operator::Add, table, offset)
    }

    pub(super) fn apply(&mut self, op: Primitive, operands: &[Boxed]) -> Value {
        // Code that types have shown to be dead may have operands of no kind.
        let is_float =
            matches!(op, Primitive::Divide | Primitive::Truncate | Primitive::SquareRoot | Primitive::Magnitude);
        let words: Vec<_> = operands
            .iter()
            .flat_map(|&it| self.flatten(it, if is_float { Kinds::FLOAT } else { Kinds::INT }))
            .collect();
        let (first, last) = (words[0], words[words.len() - 1]);
        match (op, self.exit) {
            (Primitive::Checked(op) | Primitive::Exact(op), exit) => {
                let op = integer_operator(op).expect("only integer operators are checked");
                exit.map(|exit| self.checked(op, first, last, exit)).unwrap_or_else(|| self.compute(op, first, last))
            }
            (Primitive::Divide, exit) => self.float_arithmetic(Operator::FloatDiv, first, last, exit),
            (Primitive::Quotient, Some(exit)) => self.checked(Operator::Div, first, last, exit),
            (Primitive::Quotient, None) => self.compute(Operator::Div, first, last),
            (Primitive::Truncate, _) => {
                let (int, exit) = (self.conversion(Conversion::FloatToInt, first), self.guard_exit());
                let is_out_of_range = self.holds_for(Condition::Equal, int, i64::MIN);
                self.exit_if(is_out_of_range, exit);
                int
            }
            (Primitive::Byte, Some(exit)) => self.checked_byte(first, last, exit),
            (Primitive::Byte, None) => self.byte_at(first, last),
            (Primitive::OnlyByte, _) => self.only_byte(operands[0]),
            (Primitive::Require, _) => {
                let exit = self.guard_exit();
                self.exit_unless(first, exit);
                self.bits(0)
            }
            (Primitive::Length, _) => self.fetch(Access::Word, first, LENGTH),
            (Primitive::Character, _) => self.character(first),
            (Primitive::SquareRoot, _) => self.conversion(Conversion::SquareRoot, first),
            (Primitive::Magnitude, _) => {
                let bits = self.conversion(Conversion::FloatToBits, first);
                let unsigned = self.compute_with(Operator::And, bits, i64::MAX);
                self.conversion(Conversion::FloatFromBits, unsigned)
            }
            (Primitive::Choose, _) => self.emit_word(Select { condition: first, yes: words[1], no: last }),
            (Primitive::This, _) => first,
        }
    }
}
