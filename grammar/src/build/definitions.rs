//! Functions and their parameters.

use alloc::{collections::BTreeSet, format, vec, vec::Vec};

use super::{Builder, Built, Node, refuse};
use crate::{
    Span, Token,
    ast::{ExprKind, Function, Ident, Parameter, ParameterKind, StmtKind},
};

/// What stands between two commas in a list of parameters, before any annotation.
#[derive(Clone, Copy)]
pub enum FormalHead {
    Name(Token),
    Slash(Token),
    Star(Token),
    Rest(Token),
    Keywords(Token),
}

/// A head, its annotation and its default.
pub(crate) type Formal<'a> = (FormalHead, Option<Node<'a>>, Option<Node<'a>>);

impl<'a> Builder<'a> {
    pub fn parameters(self, formals: Vec<Formal<'a>>) -> Built<&'a [Parameter<'a>]> {
        let mut parameters: Vec<Parameter> = Vec::with_capacity(formals.len());
        let mut names = BTreeSet::new();
        // The kind that a plain name has at this point of the list.
        let mut plain = ParameterKind::Positional;
        let mut bare_star: Option<Span> = None;
        for (head, annotation, default) in formals {
            use FormalHead::{Keywords, Name, Rest, Slash, Star};
            let (Name(token) | Slash(token) | Star(token) | Rest(token) | Keywords(token)) = head;
            let last = parameters.last();
            let fault = match head {
                _ if last.is_some_and(|last| last.kind == ParameterKind::Keywords) => {
                    "arguments cannot follow var-keyword argument"
                }
                Name(_)
                    if plain == ParameterKind::Positional
                        && default.is_none()
                        && last.is_some_and(|last| last.default.is_some()) =>
                {
                    "non-default argument follows default argument"
                }
                Name(_) => "",
                _ if default.is_some() => "only a named parameter can have a default value",
                Slash(_) if plain != ParameterKind::Positional => "/ must be ahead of *",
                Slash(_) if parameters.first().is_none_or(|first| first.kind != plain) => {
                    "/ must appear once, after a parameter"
                }
                Star(_) | Rest(_) if plain != ParameterKind::Positional => "* argument may appear only once",
                _ => "",
            };
            if !fault.is_empty() {
                return refuse(token.span, fault);
            }
            let kind = match head {
                Slash(_) => {
                    parameters.iter_mut().for_each(|earlier| earlier.kind = ParameterKind::PositionalOnly);
                    continue;
                }
                Star(_) => {
                    (plain, bare_star) = (ParameterKind::KeywordOnly, Some(token.span));
                    continue;
                }
                Rest(_) => {
                    plain = ParameterKind::KeywordOnly;
                    ParameterKind::Rest
                }
                Keywords(_) => ParameterKind::Keywords,
                Name(_) => {
                    bare_star = None;
                    plain
                }
            };
            let name = self.ident(token);
            if !names.insert(name.text) {
                return refuse(
                    name.span,
                    format!("duplicate argument '{}' in function definition", name.text),
                );
            }
            parameters.push(Parameter { name, kind, annotation, default });
        }
        if let Some(span) = bare_star {
            return refuse(span, "named arguments must follow bare *");
        }
        parameters.sort_by_key(|parameter| parameter.kind);
        Ok(self.slice(parameters))
    }

    pub fn type_parameter(self, (head, annotation, default): Formal<'a>) -> Built<Parameter<'a>> {
        let (token, kind) = match head {
            FormalHead::Name(token) => (token, ParameterKind::Positional),
            FormalHead::Rest(token) => (token, ParameterKind::Rest),
            FormalHead::Keywords(token) => (token, ParameterKind::Keywords),
            FormalHead::Slash(token) | FormalHead::Star(token) => {
                return refuse(token.span, "expected a name");
            }
        };
        Ok(Parameter { name: self.ident(token), kind, annotation, default })
    }

    pub fn lambda(self, keyword: Token, formals: Vec<Formal<'a>>, value: Node<'a>) -> Built<Node<'a>> {
        let function = Function {
            name: Ident { text: "<lambda>", span: keyword.span },
            decorators: &[],
            parameters: self.parameters(formals)?,
            type_parameters: &[],
            returns: None,
            body: self.slice(vec![self.stmt(value.span, StmtKind::Return(Some(value)))]),
            is_async: false,
        };
        Ok(self.expr(keyword.span.to(value.outer), ExprKind::Lambda(self.arena.alloc(function))))
    }
}
