# Strip tracking parameters from links, and count the duplicates.
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit, urlunsplit

seen = {}
for i in range(7_000):
    link = urljoin(f"https://News.example.com/section/{i % 12}/", f"../story/{i % 900}?utm_source=feed+{i}&id={i % 900}&q=high%20tide#top")
    parts = urlsplit(link)
    query = sorted((k, v) for k, v in parse_qsl(parts.query) if not k.startswith("utm_"))
    clean = urlunsplit((parts.scheme, parts.hostname, parts.path.rstrip("/"), urlencode(query), ""))
    seen.setdefault(clean, []).append(i)
print(len(seen), max(seen, key=lambda link: len(seen[link])))
