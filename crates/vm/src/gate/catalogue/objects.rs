//! The authority-free builtins for the object model.

use super::Group;

#[rustfmt::skip]
pub(super) const OUTPUT: Group = Group {
    reason: "prints to the run's own output, which is metered and hides secrets",
    names: &[
        "print",
        "reveal",
        "_host.write",
    ],
};

#[rustfmt::skip]
pub(super) const CLASSES: Group = Group {
    reason: "builds or inspects the script's own classes and objects",
    names: &[
        "bool", "callable", "classmethod", "delattr", "dir", "getattr", "hasattr", "hash", "id",
        "isinstance", "issubclass", "len", "property", "repr", "setattr", "staticmethod", "super", "type",
        "vars",
        "BaseException.__init__", "BaseException.add_note", "BaseException.with_traceback",
        "_host.is_coroutine", "_host.is_coroutine_function", "_host.recursion_limit",
        "_host.largest_small_file", "_host.signature",
        "_objects.allocate", "_objects.handled_exception", "_objects.make_class", "_objects.native_base",
        "_objects.call_partial", "_objects.item_property", "_objects.prime", "_objects.set_memo",
        "_matching.attributes", "_matching.is_mapping", "_matching.is_sequence",
        "classmethod.__func__", "method.__func__", "method.__self__", "_objects.bind",
        "object.__delattr__", "object.__init__", "object.__init_subclass__", "object.__setattr__",
        "property.deleter", "property.fget", "property.fset", "property.getter", "property.setter",
        "staticmethod.__func__",
    ],
};

#[rustfmt::skip]
pub(super) const PROTOCOLS: Group = Group {
    reason: "is an operator of a builtin type, spelled as a method",
    names: &[
        "_protocol.__add__", "_protocol.__call__", "_protocol.__contains__", "_protocol.__delitem__",
        "_protocol.__eq__", "_protocol.__format__", "_protocol.__ge__", "_protocol.__getitem__",
        "_protocol.__gt__", "_protocol.__hash__", "_protocol.__iter__", "_protocol.__le__",
        "_protocol.__len__", "_protocol.__lt__", "_protocol.__mod__", "_protocol.__mul__", "_protocol.__ne__",
        "_protocol.__next__", "_protocol.__repr__", "_protocol.__reversed__", "_protocol.__setitem__",
        "_protocol.__str__", "_protocol.__sub__",
    ],
};

#[rustfmt::skip]
pub(super) const ITERATION: Group = Group {
    reason: "steps through the script's own iterators, generators and coroutines",
    names: &[
        "enumerate", "filter", "iter", "map", "next", "reversed", "zip",
        "async_generator.__aiter__", "async_generator.__anext__", "async_generator.aclose",
        "async_generator.asend", "async_generator.athrow",
        "coroutine.__await__", "coroutine.close", "coroutine.send", "coroutine.throw",
        "generator.close", "generator.send", "generator.throw",
        "itertools.accumulate", "itertools.batched", "itertools.chain", "itertools.chain.from_iterable",
        "itertools.combinations", "itertools.combinations_with_replacement", "itertools.compress",
        "itertools.count", "itertools.cycle", "itertools.dropwhile", "itertools.filterfalse",
        "itertools.groupby", "itertools.islice", "itertools.pairwise", "itertools.permutations",
        "itertools.product", "itertools.repeat", "itertools.starmap", "itertools.takewhile",
        "itertools.zip_longest",
    ],
};
