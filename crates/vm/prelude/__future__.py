"""Features that are always on."""

__all__ = [
    "absolute_import",
    "annotations",
    "division",
    "generator_stop",
    "print_function",
    "unicode_literals",
    "with_statement",
]

absolute_import = annotations = division = generator_stop = True
print_function = unicode_literals = with_statement = True
