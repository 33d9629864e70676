import re

for source, text in ((first, second), (first.encode(), second.encode())):
    try:
        pattern = re.compile(source)
    except (re.error, ValueError):
        continue
    # Searching skips positions, and must find what trying each position finds.
    tried = (pattern.match(text, at) for at in range(len(text) + 1))
    expected, found = next((match for match in tried if match), None), pattern.search(text)
    assert (found and found.regs) == (expected and expected.regs)
    assert pattern.sub(lambda match: match[0], text) == text
    pattern.split(text)
    try:
        pattern.sub(text, text)
    except (re.error, IndexError):
        continue
