//! The nodes for functions, classes and their parameters.

use tidegate_grammar::{
    Span,
    ast::{Class, Function, Parameter, ParameterKind, StmtKind},
};

use super::{Converter, expressions::LOAD};
use crate::engine::{Res, Value};

impl Converter<'_> {
    #[inline(never)]
    pub(super) fn function(&mut self, span: Span, function: &Function) -> Res<Value> {
        let type_comment = Value::NONE;
        let fields = [
            self.name(Some(function.name.text))?,
            self.parameters(function.parameters)?,
            self.block(function.body)?,
            self.expressions(function.decorators, LOAD)?,
            self.optional(function.returns)?,
            type_comment,
            self.type_parameters(function.type_parameters)?,
        ];
        self.node(
            if function.is_async { "AsyncFunctionDef" } else { "FunctionDef" },
            self.through_body(span),
            &fields,
        )
    }

    #[inline(never)]
    pub(super) fn lambda(&mut self, span: Span, function: &Function) -> Res<Value> {
        let value = function.body.iter().find_map(|statement| match statement.kind {
            StmtKind::Return(value) => value,
            _ => None,
        });
        let fields = [self.parameters(function.parameters)?, self.optional(value)?];
        self.node("Lambda", Some(span), &fields)
    }

    #[inline(never)]
    pub(super) fn class(&mut self, span: Span, class: &Class) -> Res<Value> {
        let [bases, keywords] = self.arguments(class.arguments)?;
        let fields = [
            self.name(Some(class.name.text))?,
            bases,
            keywords,
            self.block(class.body)?,
            self.expressions(class.decorators, LOAD)?,
            self.type_parameters(class.type_parameters)?,
        ];
        self.node("ClassDef", self.through_body(span), &fields)
    }

    fn parameters(&mut self, parameters: &[Parameter]) -> Res<Value> {
        use ParameterKind::*;
        let of_kind = |kind| parameters.iter().filter(move |parameter| parameter.kind == kind);
        let only = |this: &mut Self, kind| {
            of_kind(kind).next().map_or(Ok(Value::NONE), |found| this.parameter(found))
        };
        let defaults =
            of_kind(PositionalOnly).chain(of_kind(Positional)).filter_map(|parameter| parameter.default);
        let fields = [
            self.list(of_kind(PositionalOnly), Self::parameter)?,
            self.list(of_kind(Positional), Self::parameter)?,
            only(self, Rest)?,
            self.list(of_kind(KeywordOnly), Self::parameter)?,
            self.list(of_kind(KeywordOnly), |this, parameter| this.optional(parameter.default))?,
            only(self, Keywords)?,
            self.list(defaults, Self::expression)?,
        ];
        self.node("arguments", None, &fields)
    }

    fn parameter(&mut self, parameter: &Parameter) -> Res<Value> {
        let (name, annotation) = (parameter.name, parameter.annotation);
        let fields = [self.name(Some(name.text))?, self.optional(annotation)?];
        self.node(
            "arg",
            Some(annotation.map_or(name.span, |annotation| name.span.to(annotation.outer))),
            &fields,
        )
    }

    pub(super) fn type_parameters(&mut self, parameters: &[Parameter]) -> Res<Value> {
        self.list(parameters, |this, parameter| {
            let (name, default) = (this.name(Some(parameter.name.text))?, this.optional(parameter.default)?);
            let (kind, stars, fields): (_, _, &[Value]) = match parameter.kind {
                ParameterKind::Rest => ("TypeVarTuple", 1, &[name, default]),
                ParameterKind::Keywords => ("ParamSpec", 1, &[name, default]),
                _ => ("TypeVar", 0, &[name, this.optional(parameter.annotation)?, default]),
            };
            let start = this.widened(parameter.name.span, stars, 0);
            let span = parameter.default.or(parameter.annotation).map_or(start, |last| start.to(last.outer));
            this.node(kind, Some(span), fields)
        })
    }
}
