//! Lowers expressions other than calls.

use php_ast::{self as ast, ArrayElementKind, AssignOp, CastKind, Expr, ExprKind, Span};
use sengi_abi::declaration::{FunctionFlags, Severity};
use sengi_abi::literal::Literal;
use sengi_abi::operator::{Action, BinaryOp, Comparison, IncludeKind};
use sengi_abi::tag::Tag;
use sengi_dialects::mir::{Arm, ArrayElement, Child, ClassRef, Kind, Local, VariableTable};
use sengi_dialects::site::SiteKind;

use super::Lowerer;
use super::constant_expressions::Access;
use super::statements::with_lines_of_php;

const SUPERGLOBALS: [&str; 8] = ["_GET", "_POST", "_COOKIE", "_FILES", "_SERVER", "_ENV", "_REQUEST", "_SESSION"];

/// The parser limits nesting but not chains, and every pass on the tree recurses over them.
const LONGEST_CHAIN: usize = 65_536;

/// Whether a destructuring pattern takes a reference anywhere.
pub(super) fn binds_references(pattern: &Expr<'_, '_>) -> bool {
    let ExprKind::Array(elements) = &pattern.kind else { return false };
    elements.iter().any(|element| element.is_by_ref() || binds_references(element.value()))
}

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn expressions(&mut self, expressions: &[Expr<'_, '_>]) -> Vec<Child<'m>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expr<'_, '_>) -> Child<'m> {
        let mut is_null_safe = false;
        let node = self.link(expression, &mut is_null_safe);
        let line = node.line;
        if is_null_safe { self.node(Kind::ShortCircuit(node), line) } else { node }
    }

    /// Lowers part of a chain of accesses and calls, and notes whether it has a `?->`.
    pub(super) fn link(&mut self, expression: &Expr<'_, '_>, is_null_safe: &mut bool) -> Child<'m> {
        let line = self.line(expression.span);
        if self.depth == LONGEST_CHAIN {
            let message =
                format!("This chain of operations is past the limit of {LONGEST_CHAIN}; split it into statements");
            self.report(Severity::Fatal, message, Span::new(expression.span.start, expression.span.start));
            return self.literal(Literal::Null, line);
        }
        self.depth += 1;
        let node = self.access(expression, is_null_safe, line);
        self.depth -= 1;
        let own_constant = || match &node.kind {
            Kind::ClassConstant { class: ClassRef::Own, name } => {
                self.own_constants.iter().find(|(own, _)| Some(own) == name.kind.string()).map(|(_, literal)| literal)
            }
            _ => None,
        };
        if let (Some(folded), Some(literal)) = (&mut self.folded, node.kind.literal().or_else(own_constant)) {
            folded.insert((expression.span.start, expression.span.end), literal.clone());
        }
        node
    }

    fn access(&mut self, expression: &Expr<'_, '_>, is_null_safe: &mut bool, line: u32) -> Child<'m> {
        match &expression.kind {
            ExprKind::ArrayAccess(access) => {
                let container = self.link(access.array, is_null_safe);
                let container = self.fit_for(Access::Element, container);
                let kind = match (&container.kind, access.index.map(|key| self.expression(key))) {
                    (Kind::Globals, Some(name)) => Kind::Variable { table: VariableTable::Global, name },
                    (_, key) => Kind::Element { container, key },
                };
                self.node(kind, access.index.map_or(line, |key| self.line(key.span)))
            }
            ExprKind::PropertyAccess(access) | ExprKind::NullsafePropertyAccess(access) => {
                let guarded = matches!(expression.kind, ExprKind::NullsafePropertyAccess(_));
                let object = self.object_link(access.object, guarded, is_null_safe);
                let name = self.property_name(access.property);
                let (object, name) = self.fit_for_property(object, name);
                self.property_node(object, name)
            }
            ExprKind::StaticPropertyAccess(ast::StaticAccessExpr { class, member })
            | ExprKind::StaticPropertyAccessDynamic { class, member } => {
                let class = self.class_link(class, is_null_safe);
                let name = match &member.kind {
                    ExprKind::VariableVariable(name) => self.expression(name),
                    _ => self.member_name(member),
                };
                self.node(Kind::StaticProperty { class, name }, line)
            }
            _ => self.call(expression, is_null_safe).unwrap_or_else(|| self.unchained(expression, line)),
        }
    }

    pub(super) fn object_link(&mut self, object: &Expr<'_, '_>, guarded: bool, is_null_safe: &mut bool) -> Child<'m> {
        *is_null_safe |= guarded;
        let node = self.link(object, is_null_safe);
        if guarded { self.node(Kind::NullSafe(node), self.line(object.span)) } else { node }
    }

    pub(super) fn member_name(&mut self, name: &Expr<'_, '_>) -> Child<'m> {
        match &name.kind {
            ExprKind::Identifier(text) => self.string(text.as_str(), self.line(name.span)),
            _ => self.expression(name),
        }
    }

    /// PHP converts a name that is a literal as it compiles.
    fn property_name(&mut self, written: &Expr<'_, '_>) -> Child<'m> {
        let name = self.member_name(written);
        if !matches!(name.kind, Kind::Literal(Literal::Array(_))) || self.is_in_constant() {
            return name;
        }
        self.report(Severity::Advice, "Array to string conversion", written.span);
        self.string("Array", name.line)
    }

    pub(super) fn property_node(&mut self, object: Child<'m>, name: Child<'m>) -> Child<'m> {
        let frame = self.frame();
        let backing =
            matches!(object.kind, Kind::This) && frame.hooked.is_some() && frame.hooked.as_ref() == name.kind.string();
        frame.uses_backing |= backing;
        let line = name.line;
        self.node(Kind::Property { object, name, backing }, line)
    }

    pub(super) fn variable(&mut self, name: &str, line: u32) -> Child<'m> {
        let kind = match name {
            "this" => {
                self.frame().flags |= FunctionFlags::USES_THIS;
                Kind::This
            }
            "GLOBALS" => Kind::Globals,
            _ if SUPERGLOBALS.contains(&name) => {
                Kind::Variable { table: VariableTable::Superglobal, name: self.string(name, line) }
            }
            _ => Kind::Local(self.local(self.source.bytes(name))),
        };
        self.node(kind, line)
    }

    fn unchained(&mut self, expression: &Expr<'_, '_>, line: u32) -> Child<'m> {
        let span = expression.span;
        let kind = match &expression.kind {
            ExprKind::Int(int) => Kind::Literal(Literal::Int(*int)),
            ExprKind::Float(float) => {
                Kind::Literal(Literal::float(overflowed_int(self.source.slice(span)).unwrap_or(*float)))
            }
            ExprKind::Bool(value) => Kind::Literal(Literal::Bool(*value)),
            ExprKind::String(text) => {
                self.check_escapes(span, &[]);
                return self.string(text.as_bytes(), line);
            }
            ExprKind::Nowdoc { value, .. } => return self.string(value, line),
            ExprKind::InterpolatedString(parts) | ExprKind::Heredoc { parts, .. } => {
                self.check_escapes(span, parts);
                return self.interpolation(parts, line);
            }
            ExprKind::Name(name) => self.constant(name),
            ExprKind::MagicConst(which) => self.magic_constant(which, span),
            ExprKind::ClassConstAccess(ast::StaticAccessExpr { class, member })
            | ExprKind::ClassConstAccessDynamic { class, member } => {
                let (written, class) = (class, self.class_ref(class));
                if matches!(&member.kind, ExprKind::Identifier(name) if name.eq_ignore_ascii_case("class")) {
                    self.check_class_of(written);
                    return self.name_of_class(class, line);
                }
                Kind::ClassConstant { class, name: self.member_name(member) }
            }

            ExprKind::Variable(name) => return self.variable(name, line),
            ExprKind::VariableVariable(name) => {
                let name = self.expression(name);
                if let Some(Ok(known)) = name.kind.string().map(|text| str::from_utf8(text)) {
                    return self.variable(known, line);
                }
                self.frame().exposes_variables = true;
                Kind::Variable { table: VariableTable::Local, name }
            }
            ExprKind::Assign(assignment) => return self.assignment(assignment, line),
            ExprKind::Isset(places) => {
                let tests = self.expressions(places).into_iter().map(Kind::Isset).collect::<Vec<_>>().into_iter();
                let all = tests.reduce(|left, right| Kind::And(self.node(left, line), self.node(right, line)));
                all.unwrap_or(Kind::Literal(Literal::Bool(true)))
            }
            ExprKind::Empty(value) => {
                let value = self.expression(value);
                Kind::Not(self.node(Kind::Quietly(value), line))
            }

            ExprKind::Parenthesized(inner) => return self.expression(inner),
            ExprKind::Binary(binary) => return self.binary(binary, line),
            ExprKind::UnaryPrefix(unary) => return self.prefix(unary, line),
            ExprKind::UnaryPostfix(unary) => {
                let increments = matches!(unary.op, ast::UnaryPostfixOp::PostIncrement);
                let place = self.expression(unary.operand);
                return self.store(place, if increments { Action::PostIncrement } else { Action::PostDecrement }, None);
            }
            ExprKind::Cast(kind, value) => self.cast(kind, value, span),
            ExprKind::Ternary(ternary) => Kind::Ternary {
                condition: self.ternary_condition(ternary),
                then: ternary.then_expr.map(|then| self.expression(then)),
                otherwise: self.expression(ternary.else_expr),
            },
            ExprKind::NullCoalesce(it) => Kind::Coalesce(self.expression(it.left), self.expression(it.right)),
            ExprKind::Match(written) => {
                let subject = self.expression(written.subject);
                let arm = |arm: &ast::MatchArm<'_, '_>| Arm {
                    conditions: self.expressions(arm.conditions.as_deref().unwrap_or_default()),
                    body: self.expression(&arm.body),
                };
                let arms = with_lines_of_php(written.arms.iter().map(arm).collect(), subject.line);
                Kind::Match { subject, arms }
            }
            ExprKind::ErrorSuppress(value) => Kind::Silence(self.expression(value)),

            ExprKind::Array(elements) => {
                // As a constant it has nothing else to take its line from.
                let first_line = elements.first().map_or(line, |first| self.line(first.span));
                let elements = elements.iter().map(|element| self.array_element(element)).collect();
                let site = self.site(SiteKind::Array, line);
                return self.node(Kind::Array { site, elements }, first_line);
            }
            ExprKind::Closure(closure) => self.closure(closure, span),
            ExprKind::ArrowFunction(arrow) => self.arrow_function(arrow, span),
            ExprKind::Clone(object) => Kind::Clone { object: self.expression(object), changes: None },
            ExprKind::CloneWith(object, changes) => {
                Kind::Clone { object: self.expression(object), changes: Some(self.expression(changes)) }
            }

            ExprKind::Print(value) => {
                let echo = Kind::Echo(self.expression(value));
                Kind::Sequence { statements: vec![self.node(echo, line)], value: self.literal(Literal::Int(1), line) }
            }
            ExprKind::Throw(exception) => Kind::Throw(self.expression(exception)),
            ExprKind::Yield(written) => self.yielding(written),
            ExprKind::Include(kind, path) => {
                self.frame().exposes_variables = true;
                self.needs_context();
                Kind::Include { kind: include_kind(kind), path: self.expression(path) }
            }
            ExprKind::Eval(code) => {
                self.frame().exposes_variables = true;
                self.needs_context();
                Kind::Eval(self.expression(code))
            }
            ExprKind::Null => Kind::Literal(Literal::Null),
            _ => return self.unknown(span),
        };
        self.node(kind, line)
    }

    fn ternary_condition(&mut self, outer: &ast::TernaryExpr<'_, '_>) -> Child<'m> {
        if let ExprKind::Ternary(inner) = &outer.condition.kind
            && inner.then_expr.is_some() != outer.then_expr.is_some()
        {
            let [whole, left, right] = match inner.then_expr {
                Some(_) => ["a ? b : c ?: d", "(a ? b : c) ?: d", "a ? b : (c ?: d)"],
                None => ["a ?: b ? c : d", "(a ?: b) ? c : d", "a ?: (b ? c : d)"],
            };
            let message = format!("Unparenthesized `{whole}` is not supported. Use either `{left}` or `{right}`");
            self.report(Severity::Fatal, message, outer.condition.span);
        }
        self.expression(outer.condition)
    }

    fn array_element(&mut self, element: &ast::ArrayElement<'_, '_>) -> ArrayElement<'m> {
        let key = element.key.as_ref().map(|key| self.expression(key));
        let mut value = self.expression(element.value());
        if let ArrayElementKind::ByRef(_) = element.kind {
            value = self.node(Kind::Reference(value), self.line(element.span));
        }
        if element.is_spread() {
            value = self.fit_for(Access::Spread, value);
        }
        ArrayElement { key, spread: element.is_spread(), value }
    }

    fn yielding(&mut self, written: &ast::YieldExpr<'_, '_>) -> Kind<'m> {
        self.frame().flags |= FunctionFlags::GENERATOR;
        let key = written.key.map(|key| self.expression(key));
        match written.value.map(|value| self.expression(value)) {
            Some(source) if written.is_from => Kind::YieldFrom(source),
            value => Kind::Yield { key, value },
        }
    }

    fn cast(&mut self, kind: &CastKind, value: &Expr<'_, '_>, span: Span) -> Kind<'m> {
        let spelled = self.source.slice(span).split(['(', ')']).nth(1).unwrap_or_default().trim().to_lowercase();
        let respellings = [("integer", "int"), ("boolean", "bool"), ("double", "float"), ("binary", "string")];
        if let Some((old, new)) = respellings.into_iter().find(|(old, _)| *old == spelled) {
            let message = format!("Non-canonical cast ({old}) is deprecated, use the ({new}) cast instead");
            self.report(Severity::Deprecation, message, span);
        }
        let value = self.expression(value);
        let to = match kind {
            CastKind::Int => Tag::Int,
            CastKind::Float => Tag::Float,
            CastKind::String => Tag::String,
            CastKind::Bool => Tag::Bool,
            CastKind::Array => Tag::Array,
            CastKind::Object => Tag::Object,
            CastKind::Void => return Kind::Sequence { statements: Vec::new(), value },
            _ => return self.unknown(span).take(),
        };
        Kind::Cast { to, value }
    }

    fn prefix(&mut self, unary: &ast::UnaryPrefixExpr<'_, '_>, line: u32) -> Child<'m> {
        use ast::UnaryPrefixOp::*;
        let left = self.expression(unary.operand);
        let kind = match unary.op {
            Negate => Kind::Binary { op: BinaryOp::Mul, left, right: self.literal(Literal::Int(-1), line) },
            Plus => Kind::Binary { op: BinaryOp::Mul, left, right: self.literal(Literal::Int(1), line) },
            BooleanNot => Kind::Not(left),
            BitwiseNot => Kind::BitNot(left),
            PreIncrement => return self.store(left, Action::PreIncrement, None),
            PreDecrement => return self.store(left, Action::PreDecrement, None),
            _ => return self.unknown(unary.operand.span),
        };
        self.node(kind, line)
    }

    fn binary(&mut self, binary: &ast::BinaryExpr<'_, '_>, line: u32) -> Child<'m> {
        use ast::BinaryOp as Op;
        let left = self.expression(binary.left);
        match binary.op {
            Op::Pipe => return self.pipe(left, binary.right),
            Op::Instanceof => {
                let class = self.class_ref(binary.right);
                return self.node(Kind::InstanceOf { value: left, class }, line);
            }
            _ => {}
        }
        let said = self.diagnostics.len();
        let mut right = self.expression(binary.right);
        let deciding = match binary.op {
            Op::BooleanAnd | Op::LogicalAnd => Some(false),
            Op::BooleanOr | Op::LogicalOr => Some(true),
            _ => None,
        };
        // PHP does not compile a right side that a constant rules out, and so warns of nothing in it.
        if deciding.is_some() && left.kind.literal().and_then(Literal::truth) == deciding {
            let later = self.diagnostics.split_off(said);
            self.diagnostics.extend(later.into_iter().filter(|it| it.is_error() || !it.is_phps));
        }
        let line = right.line;
        // A literal array is converted before the left side is.
        if matches!((&binary.op, &right.kind), (Op::Concat, Kind::Literal(Literal::Array(_)))) {
            right = self.node(Kind::Cast { to: Tag::String, value: right }, line);
        }
        let arithmetic = |op, left, right| Kind::Binary { op, left, right };
        let compare = |op, left, right, swapped| Kind::Compare { op, left, right, swapped };
        let kind = match binary.op {
            Op::Add => arithmetic(BinaryOp::Add, left, right),
            Op::Sub => arithmetic(BinaryOp::Sub, left, right),
            Op::Mul => arithmetic(BinaryOp::Mul, left, right),
            Op::Div => arithmetic(BinaryOp::Div, left, right),
            Op::Mod => arithmetic(BinaryOp::Mod, left, right),
            Op::Pow => arithmetic(BinaryOp::Pow, left, right),
            Op::BitwiseAnd => arithmetic(BinaryOp::BitAnd, left, right),
            Op::BitwiseOr => arithmetic(BinaryOp::BitOr, left, right),
            Op::BitwiseXor => arithmetic(BinaryOp::BitXor, left, right),
            Op::ShiftLeft => arithmetic(BinaryOp::Shl, left, right),
            Op::ShiftRight => arithmetic(BinaryOp::Shr, left, right),
            Op::Equal => compare(Comparison::Equal, left, right, false),
            Op::Identical => compare(Comparison::Identical, left, right, false),
            Op::NotEqual => Kind::Not(self.node(compare(Comparison::Equal, left, right, false), line)),
            Op::NotIdentical => Kind::Not(self.node(compare(Comparison::Identical, left, right, false), line)),
            Op::Less => compare(Comparison::Less, left, right, false),
            Op::Greater => compare(Comparison::Less, left, right, true),
            Op::LessOrEqual => compare(Comparison::LessOrEqual, left, right, false),
            Op::GreaterOrEqual => compare(Comparison::LessOrEqual, left, right, true),
            Op::Spaceship => compare(Comparison::Spaceship, left, right, false),
            Op::BooleanAnd | Op::LogicalAnd => Kind::And(left, right),
            Op::BooleanOr | Op::LogicalOr => Kind::Or(left, right),
            Op::LogicalXor => {
                // A variable is read after the other side has been evaluated.
                let is_read_late = matches!(left.kind, Kind::Local(_)) && !matches!(right.kind, Kind::Local(_));
                let (left, right) = if is_read_late { (right, left) } else { (left, right) };
                let (left, right) = (self.node(Kind::Not(left), line), self.node(Kind::Not(right), line));
                Kind::Not(self.node(compare(Comparison::Identical, left, right, false), line))
            }
            Op::Concat => match left.take() {
                Kind::Concat { site, mut parts } if parts.len() > 1 => {
                    parts.push(right);
                    Kind::Concat { site, parts }
                }
                first => {
                    left.kind = first;
                    Kind::Concat { site: self.site(SiteKind::String, line), parts: vec![left, right] }
                }
            },
            _ => return self.unknown(binary.right.span),
        };
        self.node(kind, line)
    }

    pub(super) fn store(&mut self, place: Child<'m>, action: Action, value: Option<Child<'m>>) -> Child<'m> {
        let line = place.line;
        // `$this` is an object, so the operator throws before anything is stored.
        if matches!(place.kind, Kind::This) && action.reads() {
            let mut statements = Vec::new();
            let kept = self.keep(place, &mut statements);
            let place = self.node(Kind::Local(kept), line);
            let value = self.node(Kind::Store { place, action, value }, line);
            return self.node(Kind::Sequence { statements, value }, line);
        }
        if !place.kind.is_place() {
            place.retire(&mut self.frame().sites);
            return self.node(Kind::Fail("Cannot re-assign $this".into()), line);
        }
        self.node(Kind::Store { place, action, value }, line)
    }

    /// `place =& source`.
    pub(super) fn bind(&mut self, place: Child<'m>, source: Child<'m>) -> Child<'m> {
        let reference = self.node(Kind::Reference(source), place.line);
        self.store(place, Action::BindReference, Some(reference))
    }

    /// Adds a statement that puts a value, or a `Reference`, in a new temporary.
    pub(super) fn keep(&mut self, value: Child<'m>, statements: &mut Vec<Child<'m>>) -> Local {
        let temporary = self.temporary();
        let place = self.node(Kind::Local(temporary), value.line);
        let action = if matches!(value.kind, Kind::Reference(_)) { Action::BindReference } else { Action::Assign };
        statements.push(self.store(place, action, Some(value)));
        temporary
    }

    fn assignment(&mut self, assignment: &ast::AssignExpr<'_, '_>, line: u32) -> Child<'m> {
        let op = match assignment.op {
            AssignOp::Assign if matches!(assignment.target.kind, ExprKind::Array(_)) => {
                let source = self.expression(assignment.value);
                return self.assign_to(assignment.target, source, binds_references(assignment.target));
            }
            AssignOp::Assign | AssignOp::Coalesce => None,
            AssignOp::Plus => Some(BinaryOp::Add),
            AssignOp::Minus => Some(BinaryOp::Sub),
            AssignOp::Mul => Some(BinaryOp::Mul),
            AssignOp::Div => Some(BinaryOp::Div),
            AssignOp::Mod => Some(BinaryOp::Mod),
            AssignOp::Pow => Some(BinaryOp::Pow),
            AssignOp::Concat => Some(BinaryOp::Concat),
            AssignOp::BitwiseAnd => Some(BinaryOp::BitAnd),
            AssignOp::BitwiseOr => Some(BinaryOp::BitOr),
            AssignOp::BitwiseXor => Some(BinaryOp::BitXor),
            AssignOp::ShiftLeft => Some(BinaryOp::Shl),
            AssignOp::ShiftRight => Some(BinaryOp::Shr),
            _ => return self.unknown(assignment.target.span),
        };
        let (place, value) = (self.expression(assignment.target), self.expression(assignment.value));
        match op {
            Some(op) => self.store(place, Action::Compound(op), Some(value)),
            None if matches!(assignment.op, AssignOp::Coalesce) => {
                self.node(Kind::CoalesceStore { place, value }, line)
            }
            None if assignment.by_ref => self.bind(place, value),
            None => self.plain_assignment(place, value),
        }
    }

    /// The class of a static property is looked up, and perhaps loaded, only when the value is there.
    fn plain_assignment(&mut self, place: Child<'m>, value: Child<'m>) -> Child<'m> {
        let names_class = matches!(&place.kind, Kind::StaticProperty { class: ClassRef::Named(_), name } if name.kind.literal().is_some());
        if !names_class || matches!(value.kind, Kind::Literal(_) | Kind::Local(_)) {
            return self.store(place, Action::Assign, Some(value));
        }
        let (line, mut statements) = (place.line, Vec::new());
        let kept = self.keep(value, &mut statements);
        let taken = self.node(Kind::Take(kept), line);
        let value = self.store(place, Action::Assign, Some(taken));
        self.node(Kind::Sequence { statements, value }, line)
    }

    /// Assigns to a place or a destructuring pattern. The source is evaluated before anything in the target.
    pub(super) fn assign_to(&mut self, target: &Expr<'_, '_>, mut source: Child<'m>, by_reference: bool) -> Child<'m> {
        let line = self.line(target.span);
        if by_reference {
            source = self.node(Kind::Reference(source), line);
        }
        let action = if by_reference { Action::BindReference } else { Action::Assign };
        if let ExprKind::Variable(_) = target.kind {
            let place = self.expression(target);
            return self.store(place, action, Some(source));
        }

        let mut statements = Vec::new();
        let kept = self.keep(source, &mut statements);
        let mut value = self.node(Kind::Take(kept), line);
        if let ExprKind::Array(elements) = &target.kind {
            // An element is read on the line of its key, or else on that of the target before it.
            let mut previous_line = line;
            for (element, position) in
                elements.iter().zip(0..).filter(|(it, _)| !matches!(it.value().kind, ExprKind::Omit))
            {
                let line = element.key.as_ref().map_or(previous_line, |key| self.line(key.span));
                previous_line = self.line(element.value().span);
                let container = self.node(Kind::Local(kept), line);
                let key = match &element.key {
                    Some(key) => self.expression(key),
                    None => self.literal(Literal::Int(position), line),
                };
                let by_reference = element.is_by_ref() || binds_references(element.value());
                let part = match by_reference {
                    true => Kind::Element { container, key: Some(key) },
                    false => Kind::ListElement { container, key },
                };
                let part = self.node(part, line);
                statements.push(self.assign_to(element.value(), part, by_reference));
            }
        } else {
            let place = self.expression(target);
            value = if by_reference { self.bind(place, value) } else { self.store(place, action, Some(value)) };
        }
        self.node(Kind::Sequence { statements, value }, line)
    }
}

/// A binary or octal literal that is too long for an int. PHP adds up the digits' characters, rounding at each step.
fn overflowed_int(text: &str) -> Option<f64> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'b' | b'B', digits @ ..] => (2.0, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8.0, digits),
        [b'0', digits @ ..] if digits.iter().all(|byte| matches!(byte, b'0'..=b'7' | b'_')) => (8.0, digits),
        _ => return None,
    };
    let digits = digits.iter().filter(|byte| byte.is_ascii_digit());
    Some(digits.fold(0.0, |sum, &digit| sum * radix + f64::from(digit) - f64::from(b'0')))
}

pub(super) fn include_kind(kind: &ast::IncludeKind) -> IncludeKind {
    match kind {
        ast::IncludeKind::Include => IncludeKind::Include,
        ast::IncludeKind::IncludeOnce => IncludeKind::IncludeOnce,
        ast::IncludeKind::Require => IncludeKind::Require,
        _ => IncludeKind::RequireOnce,
    }
}
