//! Spells expressions, with only the parentheses that PHP thinks they need.

use php_ast::resolve::NameContext;
use php_ast::{self as ast, AssignOp, BinaryOp, CallableCreateKind, CastKind, Expr, ExprKind, StringPart};
use sengi_abi::literal::Literal;

use super::Speller;
use super::literals::is_name_byte;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    List,
    Xor,
    Print,
    Yield,
    Pair,
    YieldFrom,
    Assignment,
    Ternary,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Pipe,
    Concat,
    Shift,
    Sum,
    Product,
    Unary,
    Power,
    Postfix,
}

/// What an operand may be without parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Bound {
    level: Level,
    /// Whether that level itself needs them.
    is_strict: bool,
}

fn from(level: Level) -> Bound {
    Bound { level, is_strict: false }
}

fn above(level: Level) -> Bound {
    Bound { level, is_strict: true }
}

fn binary_operator(op: &BinaryOp) -> (&'static str, Level) {
    use BinaryOp::*;
    match op {
        LogicalXor => ("xor", Level::Xor),
        BooleanOr | LogicalOr => ("||", Level::Or),
        BooleanAnd | LogicalAnd => ("&&", Level::And),
        BitwiseOr => ("|", Level::BitOr),
        BitwiseXor => ("^", Level::BitXor),
        BitwiseAnd => ("&", Level::BitAnd),
        Equal => ("==", Level::Equality),
        NotEqual => ("!=", Level::Equality),
        Identical => ("===", Level::Equality),
        NotIdentical => ("!==", Level::Equality),
        Less => ("<", Level::Order),
        Greater => (">", Level::Order),
        LessOrEqual => ("<=", Level::Order),
        GreaterOrEqual => (">=", Level::Order),
        Spaceship => ("<=>", Level::Order),
        Pipe => ("|>", Level::Pipe),
        Concat => (".", Level::Concat),
        ShiftLeft => ("<<", Level::Shift),
        ShiftRight => (">>", Level::Shift),
        Add => ("+", Level::Sum),
        Sub => ("-", Level::Sum),
        Mul => ("*", Level::Product),
        Div => ("/", Level::Product),
        Mod => ("%", Level::Product),
        Pow => ("**", Level::Power),
        _ => ("instanceof", Level::Postfix),
    }
}

fn assignment_operator(assignment: &ast::AssignExpr<'_, '_>) -> &'static str {
    use AssignOp::*;
    match assignment.op {
        Plus => "+=",
        Minus => "-=",
        Mul => "*=",
        Div => "/=",
        Mod => "%=",
        Pow => "**=",
        Concat => ".=",
        BitwiseAnd => "&=",
        BitwiseOr => "|=",
        BitwiseXor => "^=",
        ShiftLeft => "<<=",
        ShiftRight => ">>=",
        Coalesce => "??=",
        _ if assignment.by_ref => "=&",
        _ => "=",
    }
}

fn prefix_operator(op: &ast::UnaryPrefixOp) -> &'static str {
    use ast::UnaryPrefixOp::*;
    match op {
        Negate => "-",
        Plus => "+",
        BooleanNot => "!",
        BitwiseNot => "~",
        PreIncrement => "++",
        _ => "--",
    }
}

fn cast_operator(kind: &CastKind) -> &'static str {
    match kind {
        CastKind::Int => "(int)",
        CastKind::Float => "(float)",
        CastKind::String => "(string)",
        CastKind::Bool => "(bool)",
        CastKind::Array => "(array)",
        CastKind::Object => "(object)",
        CastKind::Void => "(void)",
        _ => "(unset)",
    }
}

fn level_of(kind: &ExprKind<'_, '_>) -> Level {
    match kind {
        ExprKind::Binary(binary) => binary_operator(&binary.op).1,
        ExprKind::Isset(places) if places.len() > 1 => Level::And,
        ExprKind::Assign(_) => Level::Assignment,
        ExprKind::Ternary(_) => Level::Ternary,
        ExprKind::NullCoalesce(_) => Level::Coalesce,
        ExprKind::Print(_) => Level::Print,
        ExprKind::Yield(it) if it.is_from => Level::YieldFrom,
        ExprKind::Yield(_) => Level::Yield,
        ExprKind::UnaryPrefix(_) | ExprKind::UnaryPostfix(_) | ExprKind::Cast(..) | ExprKind::ErrorSuppress(_) => {
            Level::Unary
        }
        _ => Level::Postfix,
    }
}

impl Speller<'_, '_, '_> {
    pub(super) fn expression(&mut self, expression: &Expr<'_, '_>) {
        self.operand(expression, from(Level::List));
    }

    pub(super) fn expressions(&mut self, expressions: &[Expr<'_, '_>]) {
        self.separated(expressions, ", ", Self::expression);
    }

    fn operand(&mut self, operand: &Expr<'_, '_>, bound: Bound) {
        if let Some(literal) = self.folded_value(operand) {
            return self.literal(&literal);
        }
        let needs_parentheses = match &operand.kind {
            // An arrow function keeps those that it is written in, and nothing else does.
            ExprKind::Parenthesized(inner) if matches!(inner.kind, ExprKind::ArrowFunction(_)) => true,
            ExprKind::Parenthesized(inner) => return self.operand(inner, bound),
            kind => bound > from(level_of(kind)),
        };
        self.put_if(needs_parentheses, "(");
        self.bare(operand);
        self.put_if(needs_parentheses, ")");
    }

    fn folded_value(&self, expression: &Expr<'_, '_>) -> Option<Literal> {
        self.folded?.get(&(expression.span.start, expression.span.end)).cloned()
    }

    fn prefixed(&mut self, operator: &str, operand: &Expr<'_, '_>, level: Level) {
        self.put(operator);
        self.operand(operand, above(level));
    }

    fn infix(&mut self, left: &Expr<'_, '_>, operator: &str, right: &Expr<'_, '_>, level: Level) {
        let bounds = match level {
            Level::Postfix => [from(Level::List); 2],
            Level::Equality | Level::Order => [above(level); 2],
            Level::Assignment | Level::Coalesce | Level::Power => [above(level), from(level)],
            _ => [from(level), above(level)],
        };
        self.operand(left, bounds[0]);
        self.put(&format!(" {operator} "));
        self.operand(right, bounds[1]);
    }

    /// A construct that looks like a call.
    fn applied(&mut self, keyword: &str, operands: &[&Expr<'_, '_>]) {
        self.put(&format!("{keyword}("));
        self.separated(operands, ", ", |this, operand| this.expression(operand));
        self.put(")");
    }

    fn bare(&mut self, expression: &Expr<'_, '_>) {
        let level = level_of(&expression.kind);
        match &expression.kind {
            ExprKind::Int(int) => self.literal(&Literal::Int(*int)),
            ExprKind::Float(float) => self.literal(&Literal::float(*float)),
            ExprKind::Bool(_) | ExprKind::Null => self.put_source(expression.span),
            ExprKind::MagicConst(_) => self.put(&self.lowerer.source.slice(expression.span).to_uppercase()),
            ExprKind::String(text) => self.string(&self.lowerer.source.bytes(text.as_bytes())),
            ExprKind::Nowdoc { value, .. } => self.string(&self.lowerer.source.bytes(value)),
            ExprKind::InterpolatedString(parts) | ExprKind::Heredoc { parts, .. } => match &parts[..] {
                [] => self.string(b""),
                [StringPart::Literal(text)] => self.string(&self.lowerer.source.bytes(text.as_bytes())),
                parts => self.interpolation(parts, b'"'),
            },
            ExprKind::ShellExec(parts) => self.interpolation(parts, b'`'),
            ExprKind::Name(name) => self.name(name, NameContext::Const),
            ExprKind::Identifier(name) => self.put(name),
            ExprKind::Variable(name) => self.put(&format!("${}", name.as_str())),
            ExprKind::VariableVariable(name) => {
                self.put("$");
                self.member(name);
            }
            ExprKind::Parenthesized(inner) => self.expression(inner),

            ExprKind::Assign(it) => self.infix(it.target, assignment_operator(it), it.value, level),
            ExprKind::Binary(it) => self.infix(it.left, binary_operator(&it.op).0, it.right, level),
            ExprKind::NullCoalesce(it) => self.infix(it.left, "??", it.right, level),
            ExprKind::UnaryPrefix(it) => self.prefixed(prefix_operator(&it.op), it.operand, level),
            ExprKind::UnaryPostfix(it) => {
                self.expression(it.operand);
                self.put(if matches!(it.op, ast::UnaryPostfixOp::PostIncrement) { "++" } else { "--" });
            }
            ExprKind::Cast(kind, value) => self.prefixed(cast_operator(kind), value, level),
            ExprKind::ErrorSuppress(value) => self.prefixed("@", value, level),
            ExprKind::Print(value) => self.prefixed("print ", value, level),
            ExprKind::Throw(value) => {
                self.put("throw ");
                self.expression(value);
            }
            ExprKind::Ternary(ternary) => self.ternary(ternary),
            ExprKind::Yield(written) => self.yielding(written),

            ExprKind::Isset(places) => self.separated(places, " && ", |this, place| this.applied("isset", &[place])),
            ExprKind::Empty(value) => self.applied("empty", &[value]),
            ExprKind::Eval(code) => self.applied("eval", &[code]),
            ExprKind::Include(kind, path) => {
                let keywords = ["include", "include_once", "require", "require_once"];
                self.applied(keywords[super::super::expressions::include_kind(kind) as usize], &[path]);
            }
            ExprKind::Exit(status) => self.applied("\\exit", status.as_slice()),
            ExprKind::Clone(object) => self.applied("\\clone", &[object]),
            ExprKind::CloneWith(object, changes) => self.applied("\\clone", &[object, changes]),

            ExprKind::Array(elements) => self.array(elements),
            ExprKind::Match(written) => self.matching(written),
            ExprKind::Closure(_) if self.folded.is_some() => {
                self.put("Closure(");
                self.text.extend_from_slice(&self.lowerer.closure_header(true, expression.span).name);
                self.put(")");
            }
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::ArrowFunction(arrow) => self.arrow_function(arrow),
            kind => self.access(kind),
        }
    }

    fn access(&mut self, kind: &ExprKind<'_, '_>) {
        let arrow = match kind {
            ExprKind::NullsafePropertyAccess(_) | ExprKind::NullsafeMethodCall(_) => "?->",
            _ => "->",
        };
        match kind {
            ExprKind::ArrayAccess(access) => {
                self.operand(access.array, from(Level::Postfix));
                self.put("[");
                self.separated(access.index.as_slice(), "", |this, key| this.expression(key));
                self.put("]");
            }
            ExprKind::PropertyAccess(it) | ExprKind::NullsafePropertyAccess(it) => {
                self.member_of(it.object, arrow, it.property);
            }
            ExprKind::StaticPropertyAccess(ast::StaticAccessExpr { class, member }) => {
                self.member_of(class, "::$", member);
            }
            ExprKind::StaticPropertyAccessDynamic { class, member } => match member.kind {
                ExprKind::VariableVariable(name) => self.member_of(class, "::$", name),
                _ => self.member_of(class, "::$", member),
            },
            ExprKind::ClassConstAccess(ast::StaticAccessExpr { class, member })
            | ExprKind::ClassConstAccessDynamic { class, member } => match &class.kind {
                // Only here does a name that resolves to itself stay as it is written.
                ExprKind::Name(name) if self.is_own_full_name(name) => {
                    self.put(&format!("{}::", name.join_parts()));
                    self.member(member);
                }
                _ => self.member_of(class, "::", member),
            },
            ExprKind::FunctionCall(call) => {
                self.callee(call.name);
                self.arguments(&call.args);
            }
            ExprKind::MethodCall(call) | ExprKind::NullsafeMethodCall(call) => {
                self.member_of(call.object, arrow, call.method);
                self.arguments(&call.args);
            }
            ExprKind::StaticMethodCall(ast::StaticMethodCallExpr { class, method, args })
            | ExprKind::StaticMethodCallDynamic(ast::StaticMethodCallDynamicExpr { class, method, args }) => {
                self.member_of(class, "::", method);
                self.arguments(args);
            }
            ExprKind::CallableCreate(callable) => {
                match &callable.kind {
                    CallableCreateKind::Function(function) => self.callee(function),
                    CallableCreateKind::Method { object, method } => self.member_of(object, "->", method),
                    CallableCreateKind::StaticMethod { class, method } => self.member_of(class, "::", method),
                    _ => {}
                }
                self.put("(...)");
            }
            ExprKind::New(new) => {
                self.put("new ");
                if let ExprKind::AnonymousClass(class) = &new.class.kind {
                    return self.anonymous_class(class, &new.args);
                }
                self.class(new.class);
                self.arguments(&new.args);
            }
            _ => {}
        }
    }

    fn callee(&mut self, callee: &Expr<'_, '_>) {
        match &callee.kind {
            ExprKind::Name(name) if ["exit", "die", "clone"].contains(&&*name.join_parts().to_lowercase()) => {
                self.put(if name.join_parts().eq_ignore_ascii_case("clone") { "\\clone" } else { "\\exit" });
            }
            ExprKind::Name(name) => self.name(name, NameContext::Function),
            ExprKind::Parenthesized(inner) if matches!(inner.kind, ExprKind::Closure(_)) => {
                self.put("(");
                self.expression(inner);
                self.put(")");
            }
            _ => self.class(callee),
        }
    }

    /// A class, or an object. A string stands for a full name.
    fn class(&mut self, class: &Expr<'_, '_>) {
        match &class.kind {
            ExprKind::Name(name) => self.class_name(name),
            ExprKind::String(name) => self.put(&format!("\\{}", name.to_string_lossy())),
            _ => self.expression(class),
        }
    }

    fn member_of(&mut self, owner: &Expr<'_, '_>, operator: &str, member: &Expr<'_, '_>) {
        if operator.starts_with("::") {
            self.class(owner);
        } else {
            self.expression(owner);
        }
        self.put(operator);
        self.member(member);
    }

    fn member(&mut self, name: &Expr<'_, '_>) {
        match &name.kind {
            ExprKind::Identifier(_) | ExprKind::Variable(_) | ExprKind::VariableVariable(_) => self.expression(name),
            ExprKind::String(text) => {
                let is_plain = text.as_bytes().first().is_some_and(|first| !first.is_ascii_digit())
                    && text.as_bytes().iter().all(|&byte| is_name_byte(byte));
                self.put_if(!is_plain, "{");
                self.text.extend_from_slice(&self.lowerer.source.bytes(text.as_bytes()));
                self.put_if(!is_plain, "}");
            }
            _ => {
                self.put("{");
                self.expression(name);
                self.put("}");
            }
        }
    }

    fn ternary(&mut self, ternary: &ast::TernaryExpr<'_, '_>) {
        if let Some(truth) = self.folded_value(ternary.condition).and_then(|condition| condition.truth()) {
            let chosen = if truth { ternary.then_expr.unwrap_or(ternary.condition) } else { ternary.else_expr };
            return self.expression(chosen);
        }
        self.operand(ternary.condition, from(Level::Ternary));
        if let Some(then) = ternary.then_expr {
            self.prefixed(" ? ", then, Level::Ternary);
        }
        self.prefixed(if ternary.then_expr.is_some() { " : " } else { " ?: " }, ternary.else_expr, Level::Ternary);
    }

    fn yielding(&mut self, written: &ast::YieldExpr<'_, '_>) {
        self.put(if written.is_from { "yield from " } else { "yield " });
        let bound = if written.is_from { above(Level::YieldFrom) } else { from(Level::Yield) };
        let operands: Vec<_> = written.key.into_iter().chain(written.value).collect();
        self.separated(&operands, " => ", |this, operand| this.operand(operand, bound));
    }

    fn array(&mut self, elements: &[ast::ArrayElement<'_, '_>]) {
        self.put("[");
        self.separated(elements, ", ", |this, element| {
            if let Some(key) = &element.key {
                this.operand(key, from(Level::Pair));
                this.put(" => ");
            }
            this.put_if(element.is_by_ref(), "&");
            this.put_if(element.is_spread(), "...");
            this.operand(element.value(), from(Level::Pair));
        });
        self.put("]");
    }

    fn matching(&mut self, written: &ast::MatchExpr<'_, '_>) {
        self.applied("match ", &[written.subject]);
        self.braced(|this| {
            for arm in written.arms.iter() {
                this.start_line();
                match &arm.conditions {
                    Some(conditions) => this.expressions(conditions),
                    None => this.put("default"),
                }
                this.put(" => ");
                // PHP forgets the indentation inside an arm.
                let indent = std::mem::take(&mut this.indent);
                this.expression(&arm.body);
                this.indent = indent;
                this.put(",\n");
            }
        });
    }
}
