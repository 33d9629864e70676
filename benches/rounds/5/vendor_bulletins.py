# Merge several vendors' RSS feeds, drop repeated items and write a wrapped digest for each category.
import html
import random
import re
import textwrap
import xml.etree.ElementTree as ET
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime, parsedate_to_datetime

rng = random.Random(254)
WORDS = "the new release improves storage latency for all regions and fixes a long-standing issue in R&D dashboards".split()
CATEGORIES = ["security", "release", "outage", "pricing"]


def make_feed(vendor):
    zone = timezone(timedelta(hours=rng.randint(-8, 9)))
    items = []
    for _ in range(250):
        when = datetime(2024, 3, 1, tzinfo=zone) + timedelta(minutes=rng.randrange(90 * 24 * 60))
        body = f"<p><b>Update:</b> {html.escape(' '.join(rng.choices(WORDS, k=rng.randint(10, 35))))}.</p>"
        tags = "".join(f"<category>{c}</category>" for c in rng.sample(CATEGORIES, rng.randint(1, 2)))
        items.append(f"<item><title>Bulletin {rng.randrange(900)}</title><pubDate>{format_datetime(when)}</pubDate>"
                     f"<description>{html.escape(body)}</description>{tags}</item>")
    return f"<rss><channel><title>{vendor}</title>{''.join(items)}</channel></rss>"


latest = {}
for source in [make_feed(f"Vendor {letter}") for letter in "ABCDEFGH"]:
    channel = ET.fromstring(source).find("channel")
    vendor = channel.findtext("title")
    for item in channel.findall("item"):
        entry = {
            "title": f"{vendor}: {item.findtext('title')}",
            "when": parsedate_to_datetime(item.findtext("pubDate")).astimezone(timezone.utc),
            "text": html.unescape(re.sub(r"<[^>]+>", " ", item.findtext("description", ""))),
            "tags": [c.text for c in item.findall("category")],
        }
        if entry["title"] not in latest or entry["when"] > latest[entry["title"]]["when"]:
            latest[entry["title"]] = entry

digest = defaultdict(list)
for entry in sorted(latest.values(), key=lambda e: e["when"], reverse=True):
    summary = textwrap.shorten(entry["text"], 120, placeholder="…")
    block = f"{entry['when']:%d %b %H:%M} {entry['title']}\n" + textwrap.indent(textwrap.fill(summary, 50), "  ")
    for tag in entry["tags"]:
        digest[tag].append(block)

for tag, blocks in sorted(digest.items()):
    print(f"{tag}: {len(blocks)} items, {sum(len(b.splitlines()) for b in blocks)} lines")
print(digest["security"][0])
