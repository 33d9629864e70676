# Build a table of contents, and align the tables of a long document.
import itertools
import re

lines = []
for i in range(3_500):
    lines += [f"{'#' * (i % 3 + 1)} Part {i % 400}: `setup` & Use", "", "| name | size | note |", *(f"|item{i + j}|{i * j}| ok {'!' * j}|" for j in range(5)), "Some text."]
contents, out, used = [], [], {}
for is_table, block in itertools.groupby(lines, key=lambda line: line.startswith("|")):
    if is_table:
        rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in block]
        widths = [max(map(len, column)) for column in zip(*rows)]
        out.extend("| " + " | ".join(cell.rjust(width) if cell.isdigit() else cell.ljust(width) for cell, width in zip(row, widths)) + " |" for row in rows)
        continue
    for line in block:
        if heading := re.match(r"(#+)\s+(.*)", line):
            marks, title = heading.groups()
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            used[slug] = used.get(slug, -1) + 1
            contents.append("{}- [{}](#{}{})".format("  " * (len(marks) - 1), title, slug, "-%d" % used[slug] if used[slug] else ""))
        out.append(line)
print(contents[-1], len("\n".join(out)))
