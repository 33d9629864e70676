# Groups commit messages into wrapped release notes.
import textwrap
from collections import OrderedDict

KINDS = {"feat": "Features", "fix": "Fixes", "perf": "Speed", "docs": "Manual"}
WORDS = "the parser no longer drops trailing fields when a quoted value spans several lines of a large input file".split()
log = "\n".join(
    f"{i * 2654435761 % 16**7:07x}|Author {i % 23}|{['feat', 'fix', 'perf', 'docs', 'chore'][i * 7 % 5]}(area{i % 11}){'!' * (i % 41 == 0)}: "
    + " ".join(WORDS[i % 5 : 9 + i % 11])
    + f" (#{i})"
    for i in range(12_000)
)
sections, authors = OrderedDict((title, {}) for title in KINDS.values()), set()
for line in log.splitlines():
    commit, author, message = line.split("|", 2)
    head, _, subject = message.partition(": ")
    kind, _, area = head.rstrip("!)").partition("(")
    if kind in KINDS:
        authors.add(author)
        note = "{}{} [{}]".format("BREAKING: " if head.endswith("!") else "", subject.capitalize(), commit)
        sections[KINDS[kind]].setdefault(area, []).append(note)
lines = []
for title, areas in sections.items():
    lines += [title, "=" * len(title)]
    for area, notes in sorted(areas.items()):
        lines.append(f"{area.title()} ({len(notes)})".center(60, "-"))
        lines.extend(textwrap.fill(note, 60, initial_indent="* ", subsequent_indent="  ") for note in notes)
text = "\n".join(lines)
print(len(authors), text.count("\n"), len(text), lines[5])
