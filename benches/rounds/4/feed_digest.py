# Reads news feeds, and writes a digest of the newest entries on each topic.
import textwrap
import xml.etree.ElementTree as ET
from collections import defaultdict
from datetime import datetime

topics = defaultdict(list)
for feed in range(40):
    entries = "".join(
        f'<item id="{feed}-{i}"><title>Story {i} of feed {feed}</title><date>2025-{i % 12 + 1:02}-{i % 28 + 1:02}T{feed % 24:02}:00:00</date>'
        f"<topic>t{(i + feed) % 30}</topic><text>{'Well-known words about tides &amp; gates. ' * (2 + i % 4)}</text></item>"
        for i in range(300)
    )
    for item in ET.fromstring(f"<feed>{entries}</feed>").findall("item"):
        topics[item.findtext("topic")].append((datetime.fromisoformat(item.find("date").text), item.get("id"), item.findtext("text")))
digest = ET.Element("digest")
for topic, items in sorted(topics.items()):
    section = ET.SubElement(digest, "section", name=topic)
    for when, key, text in sorted(items, reverse=True)[:100]:
        ET.SubElement(section, "entry", id=key, day=when.strftime("%d %b")).text = textwrap.shorten(text, 70)
page = ET.tostring(digest, encoding="unicode")
print(len(page), page[:160])
