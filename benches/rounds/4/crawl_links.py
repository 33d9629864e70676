# Collects the links of some pages, resolves them, and drops their tracking parameters.
from collections import Counter
from html import escape
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlencode, urljoin, urlparse


class Links(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.words = [], 0

    def handle_starttag(self, tag, attrs):
        if tag == "a":
            self.found.append(dict(attrs)["href"])

    def handle_data(self, data):
        self.words += len(data.split())


hosts, clean, words = Counter(), set(), 0
for page in range(120):
    items = "".join(f'<li class="x"><a href="{escape(f"../item/{page * j % 211}?id={j}&utm_source=mail")}">Item {j} &amp; more</a></li>' for j in range(60))
    parser = Links()
    parser.feed(f"<html><body><h1>Page {page}</h1><ul>{items}</ul></body></html>")
    words += parser.words
    for link in parser.found:
        url = urlparse(urljoin(f"https://shop{page % 3}.example.org/list/{page}/", link))
        hosts[url.hostname] += 1
        query = {key: values[0] for key, values in parse_qs(url.query).items() if not key.startswith("utm_")}
        clean.add(url._replace(query=urlencode(query)).geturl())
print(sorted(hosts.items()), len(clean), min(clean), words)
