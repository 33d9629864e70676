# Match messy vendor names to a list of known ones.
import difflib
import re
import unicodedata


def tidy(name):
    name = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return " ".join(word for word in re.sub(r"[^\w\s]", " ", name.casefold()).split() if word not in {"inc", "ltd", "gmbh"})


stems = ["Müller", "Northwind", "Café Río", "Acme", "Globex", "Initech", "Umbrella", "Société Marée"]
trades = ["Logistics", "Supply", "Trading", "Foods", "Print"]
known = [tidy(f"{stem} {trade}") for stem in stems for trade in trades]
found = 0
for i in range(240):
    name = f"{stems[i % 8].upper()}-{trades[i % 5][: 3 + i % 5]}, Inc. {i % 3 or ''}"
    found += len(difflib.get_close_matches(tidy(name), known, n=2, cutoff=0.7))
print(found, len({tidy(f"{stems[i % 8]} & Söhne GmbH #{i}") for i in range(20_000)}))
