# Scrape a price table from a page.
import html
from html.parser import HTMLParser


class Table(HTMLParser):
    def __init__(self):
        super().__init__()
        self.rows, self.cell = [], None

    def handle_starttag(self, tag, attrs):
        if tag == "tr":
            self.rows.append([dict(attrs).get("data-id")])
        elif tag == "td":
            self.cell = []

    def handle_endtag(self, tag):
        if tag == "td":
            self.rows[-1].append("".join(self.cell).strip())
            self.cell = None

    def handle_data(self, data):
        if self.cell is not None:
            self.cell.append(data)


rows = [f'<tr class="row" data-id="{i}"><td><a href="/p/{i}">{html.escape(f"Nuts & bolts <{i}>")}</a></td><td>${i % 90}.{i % 100:02d}</td></tr>' for i in range(4_000)]
table = Table()
table.feed("<table>" + "\n".join(rows) + "</table>")
print(len(table.rows), table.rows[-1], round(sum(float(price.lstrip("$")) for _, _, price in table.rows), 2))
