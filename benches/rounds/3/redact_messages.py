# Masks addresses, telephone numbers and card numbers in support messages.
import hashlib
import re

PATTERNS = {
    "email": re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+"),
    "phone": re.compile(r"\+\d{1,3} \d{3} \d{4}"),
    "card": re.compile(r"\b(?:\d{4} ){3}\d{4}\b"),
}


def luhn(number):
    digits = [int(c) for c in reversed(number) if c.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


found = dict.fromkeys(PATTERNS, 0)


def redact(text):
    for kind, pattern in PATTERNS.items():

        def mask(match, kind=kind):
            if kind == "card" and not luhn(match.group()):
                return match.group()
            found[kind] += 1
            return f"<{kind}:{hashlib.sha256(match.group().encode()).hexdigest()[:6]}>"

        text = pattern.sub(mask, text)
    return text


messages = [
    f"Hello, this is customer {i}. Write to user{i % 311}@example.org or ring +44 {i % 900 + 100} {i % 9000 + 1000}. "
    f"I paid with 4111 {i % 9000 + 1000} 2222 {i * 7 % 9000 + 1000} and nothing has come."
    for i in range(9000)
]
clean = [redact(message) for message in messages]
print(found, sum(map(len, clean)), clean[42])
