//! The nodes for expressions.

use alloc::{format, vec::Vec};

use num_bigint::BigInt;
use tidegate_grammar::{
    Kind, Span,
    ast::{
        Argument, BinaryOp, Clause, CompareOp, Comprehension, Conversion, Expr, ExprKind, Exprs, LogicalOp,
        Output, Piece, UnaryOp,
    },
};

use super::Converter;
use crate::engine::{Res, Value};

pub(super) const LOAD: &str = "Load";
pub(super) const STORE: &str = "Store";

impl Converter<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Res<Value> {
        self.used_as(expr, LOAD)
    }

    pub(super) fn optional(&mut self, expr: Option<&Expr>) -> Res<Value> {
        expr.map_or(Ok(Value::NONE), |expr| self.expression(expr))
    }

    pub(super) fn expressions(&mut self, items: Exprs, context: &str) -> Res<Value> {
        self.list(items, |this, item| this.used_as(item, context))
    }

    /// `context` says whether it is read, assigned or deleted.
    pub(super) fn used_as(&mut self, expr: &Expr, context: &str) -> Res<Value> {
        self.descend(|this| match expr.kind {
            ExprKind::Name(_) | ExprKind::Attribute(..) | ExprKind::Subscript(..) => {
                this.reference(expr, context)
            }
            ExprKind::Starred(_) | ExprKind::Tuple(_) | ExprKind::List(_) => this.group(expr, context),
            ExprKind::Binary(..) => this.operator_chain(expr),
            ExprKind::Call(callee, arguments) => this.call(expr.span, callee, arguments),
            ExprKind::Comprehension(comprehension) => this.comprehension(expr.span, comprehension),
            ExprKind::Lambda(function) => this.lambda(expr.span, function),
            ExprKind::Str(_) | ExprKind::FString(_) => this.string(expr),
            ExprKind::Unary(..) | ExprKind::Logical(..) | ExprKind::Compare(..) => this.operation(expr),
            _ => this.other(expr),
        })
    }

    #[inline(never)]
    fn reference(&mut self, expr: &Expr, context: &str) -> Res<Value> {
        let (span, context) = (Some(expr.span), self.bare(context)?);
        let (kind, object, part) = match expr.kind {
            ExprKind::Attribute(object, name) => {
                ("Attribute", self.expression(object)?, self.name(Some(name))?)
            }
            ExprKind::Subscript(object, key @ Expr { kind: ExprKind::Starred(_), .. }) => {
                let items = [self.expressions(&[key], LOAD)?, self.bare(LOAD)?];
                ("Subscript", self.expression(object)?, self.node("Tuple", Some(key.span), &items)?)
            }
            ExprKind::Subscript(object, key) => {
                ("Subscript", self.expression(object)?, self.expression(key)?)
            }
            _ => return self.variable(expr.span, context),
        };
        self.node(kind, span, &[object, part, context])
    }

    pub(super) fn variable(&mut self, span: Span, context: Value) -> Res<Value> {
        let name = self.name(Some(span.text(self.source)))?;
        self.node("Name", Some(span), &[name, context])
    }

    #[inline(never)]
    fn group(&mut self, expr: &Expr, context: &str) -> Res<Value> {
        let (kind, inner, span) = match expr.kind {
            ExprKind::Tuple(items) => {
                ("Tuple", self.expressions(items, context)?, self.tuple_span(expr, items))
            }
            ExprKind::List(items) => ("List", self.expressions(items, context)?, expr.span),
            ExprKind::Starred(inner) => ("Starred", self.used_as(inner, context)?, expr.span),
            _ => return self.used_as(expr, context),
        };
        let context = self.bare(context)?;
        self.node(kind, Some(span), &[inner, context])
    }

    /// In Python, a tuple's place takes in its last comma and its parentheses.
    fn tuple_span(&self, tuple: &Expr, items: Exprs) -> Span {
        if items.is_empty() {
            return tuple.span;
        }
        let has_comma = self.tokens_from(tuple.span.end).first().is_some_and(|next| next.kind == Kind::Comma);
        let brackets = usize::from(tuple.is_parenthesised());
        self.widened(tuple.span, brackets, usize::from(has_comma) + brackets)
    }

    /// `a + b + c` leans left, and may be of any length.
    #[inline(never)]
    fn operator_chain(&mut self, mut expr: &Expr) -> Res<Value> {
        let mut steps = Vec::new();
        while let ExprKind::Binary(op, left, right) = expr.kind {
            steps.push((expr.span, op, right));
            expr = left;
        }
        let mut left = self.expression(expr)?;
        for (span, op, right) in steps.into_iter().rev() {
            let fields = [left, self.operator(op)?, self.expression(right)?];
            left = self.node("BinOp", Some(span), &fields)?;
        }
        Ok(left)
    }

    pub(super) fn operator(&mut self, op: BinaryOp) -> Res<Value> {
        match op {
            BinaryOp::Mul => self.bare("Mult"),
            BinaryOp::MatMul => self.bare("MatMult"),
            BinaryOp::Shl => self.bare("LShift"),
            BinaryOp::Shr => self.bare("RShift"),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => self.bare(&format!("Bit{op:?}")),
            _ => self.bare(&format!("{op:?}")),
        }
    }

    fn comparator(&mut self, op: CompareOp) -> Res<Value> {
        match op {
            CompareOp::Ne => self.bare("NotEq"),
            CompareOp::Le => self.bare("LtE"),
            CompareOp::Ge => self.bare("GtE"),
            _ => self.bare(&format!("{op:?}")),
        }
    }

    #[inline(never)]
    fn operation(&mut self, expr: &Expr) -> Res<Value> {
        let (kind, fields): (_, &[Value]) = match expr.kind {
            ExprKind::Unary(op, operand) => {
                let op = match op {
                    UnaryOp::Neg => "USub",
                    UnaryOp::Pos => "UAdd",
                    UnaryOp::Invert => "Invert",
                    UnaryOp::Not => "Not",
                };
                ("UnaryOp", &[self.bare(op)?, self.expression(operand)?])
            }
            ExprKind::Logical(op, values) => (
                "BoolOp",
                &[
                    self.bare(if op == LogicalOp::And { "And" } else { "Or" })?,
                    self.expressions(values, LOAD)?,
                ],
            ),
            ExprKind::Compare(first, rest) => (
                "Compare",
                &[
                    self.expression(first)?,
                    self.list(rest, |this, (op, _)| this.comparator(*op))?,
                    self.list(rest, |this, (_, operand)| this.expression(operand))?,
                ],
            ),
            _ => return self.expression(expr),
        };
        self.node(kind, Some(expr.span), fields)
    }

    #[inline(never)]
    fn other(&mut self, expr: &Expr) -> Res<Value> {
        let (kind, fields): (_, &[Value]) = match expr.kind {
            ExprKind::Set(items) => ("Set", &[self.expressions(items, LOAD)?]),
            ExprKind::Dict(entries) => (
                "Dict",
                &[
                    self.list(entries, |this, entry| this.optional(entry.key))?,
                    self.list(entries, |this, entry| this.expression(entry.value))?,
                ],
            ),
            ExprKind::Conditional { test, then, otherwise } => {
                ("IfExp", &[self.expression(test)?, self.expression(then)?, self.expression(otherwise)?])
            }
            ExprKind::Walrus(name, value) => {
                let (span, context) =
                    (Span { end: expr.span.start + name.len() as u32, ..expr.span }, self.bare(STORE)?);
                ("NamedExpr", &[self.variable(span, context)?, self.expression(value)?])
            }
            ExprKind::Slice([start, stop, step]) => {
                ("Slice", &[self.optional(start)?, self.optional(stop)?, self.optional(step)?])
            }
            ExprKind::Await(value) => ("Await", &[self.expression(value)?]),
            ExprKind::Yield(value) => ("Yield", &[self.optional(value)?]),
            ExprKind::YieldFrom(value) => ("YieldFrom", &[self.expression(value)?]),
            _ => ("Constant", &[self.constant(expr)?]),
        };
        self.node(kind, Some(expr.span), fields)
    }

    #[inline(never)]
    pub(super) fn constant(&mut self, expr: &Expr) -> Res<Value> {
        Ok(match expr.kind {
            ExprKind::None => Value::NONE,
            ExprKind::Ellipsis => Value::ELLIPSIS,
            ExprKind::Bool(truth) => Value::bool(truth),
            ExprKind::Int(number) => Value::int(number),
            ExprKind::Float(number) => Value::float(number),
            ExprKind::Imaginary(number) => self.node("complex", None, &[Value::float(number)])?,
            ExprKind::Bytes(bytes) => self.cx.new_bytes(bytes.into())?,
            ExprKind::BigInt { digits, radix } => {
                self.cx.new_int(BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default())?
            }
            _ => {
                self.misplaced = Some(expr.span);
                Value::NONE
            }
        })
    }

    #[inline(never)]
    fn call(&mut self, span: Span, callee: &Expr, arguments: &[Argument]) -> Res<Value> {
        let (callee, [positional, keywords]) = (self.expression(callee)?, self.arguments(arguments)?);
        self.node("Call", Some(span), &[callee, positional, keywords])
    }

    /// The positional arguments, and the others.
    pub(super) fn arguments(&mut self, arguments: &[Argument]) -> Res<[Value; 2]> {
        let of_kind = |positional| {
            arguments.iter().filter(move |argument| matches!(argument, Argument::Positional(_)) == positional)
        };
        let positional = self.list(of_kind(true), |this, argument| this.expression(argument.value()))?;
        let keywords = self.list(of_kind(false), |this, argument| {
            let name = if let Argument::Keyword(name, _) = argument { Some(*name) } else { None };
            let span = this.widened(argument.value().outer, 1 + usize::from(name.is_some()), 0);
            let fields = [this.name(name)?, this.expression(argument.value())?];
            this.node("keyword", Some(span), &fields)
        })?;
        Ok([positional, keywords])
    }

    #[inline(never)]
    fn comprehension(&mut self, mut span: Span, comprehension: &Comprehension) -> Res<Value> {
        if comprehension.element.outer.start == span.start {
            span = self.widened(span, 1, 1);
        }
        let element = self.expression(comprehension.element)?;
        let loops = comprehension.clauses.chunk_by(|_, next| matches!(next, Clause::If(_)));
        let loops = self.list(loops, |this, clauses| {
            let [Clause::For { target, iterable, is_async }, tests @ ..] = clauses else {
                return Ok(Value::NONE);
            };
            let tests = this
                .list(tests, |this, (Clause::If(test) | Clause::For { iterable: test, .. })| {
                    this.expression(test)
                })?;
            let fields = [
                this.used_as(target, STORE)?,
                this.expression(iterable)?,
                tests,
                Value::int((*is_async).into()),
            ];
            this.node("comprehension", None, &fields)
        })?;
        let (kind, fields): (_, &[Value]) = match comprehension.output {
            Output::Generator => ("GeneratorExp", &[element, loops]),
            Output::List => ("ListComp", &[element, loops]),
            Output::Set => ("SetComp", &[element, loops]),
            Output::Dict { key } => ("DictComp", &[self.expression(key)?, element, loops]),
        };
        self.node(kind, Some(span), fields)
    }

    #[inline(never)]
    fn string(&mut self, expr: &Expr) -> Res<Value> {
        let mut tokens =
            self.tokens_from(expr.span.start).iter().take_while(|token| token.span.start < expr.span.end);
        match expr.kind {
            ExprKind::Str(text) if !tokens.any(|token| token.kind == Kind::FStringStart) => {
                let prefix = expr.span.text(self.source).starts_with('u').then_some("u");
                let fields = [self.name(Some(text))?, self.name(prefix)?];
                self.node("Constant", Some(expr.span), &fields)
            }
            _ => self.joined(expr),
        }
    }

    /// An f-string, or a format spec. Its text has the place of the whole.
    fn joined(&mut self, expr: &Expr) -> Res<Value> {
        let pieces = match expr.kind {
            ExprKind::FString(pieces) => pieces,
            ExprKind::Str(text) => &[Piece::Text(text)],
            _ => &[],
        };
        let pieces = pieces.iter().filter(|piece| !matches!(piece, Piece::Text("")));
        let pieces = self.list(pieces, |this, piece| match *piece {
            Piece::Text(text) => {
                this.name(Some(text)).and_then(|text| this.node("Constant", Some(expr.span), &[text]))
            }
            Piece::Field { value, conversion, spec } => {
                let conversion = match conversion {
                    Conversion::None => -1,
                    Conversion::Str => b's'.into(),
                    Conversion::Repr => b'r'.into(),
                    Conversion::Ascii => b'a'.into(),
                };
                let spec = spec.map_or(Ok(Value::NONE), |spec| this.joined(spec))?;
                let fields = [this.expression(value)?, Value::int(conversion), spec];
                this.node("FormattedValue", Some(value.outer), &fields)
            }
        })?;
        self.node("JoinedStr", Some(expr.span), &[pieces])
    }
}
