# Splits a click stream into sessions, and counts how far each got through a funnel.
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

PAGES = ["home", "search", "product", "cart", "checkout", "help"]
start = datetime(2025, 3, 1)
clicks = [
    {"user": f"u{i * 7919 % 1500}", "at": (start + timedelta(seconds=i * 13 % 86400 + i % 7)).isoformat(), "page": PAGES[i * i // 11 % 6]}
    for i in range(60_000)
]
by_user = defaultdict(list)
for click in clicks:
    by_user[click["user"]].append((datetime.fromisoformat(click["at"]), click["page"]))
sessions = []
for visits in by_user.values():
    visits.sort()
    current = [visits[0][1]]
    for (before, _), (after, page) in pairwise(visits):
        if after - before > timedelta(minutes=40):
            sessions.append(current)
            current = []
        current.append(page)
    sessions.append(current)
reached = Counter(page for session in sessions for page in PAGES[:5] if page in session)
moves = Counter(move for session in sessions for move in pairwise(session))
print(len(sessions), sorted(reached.items()), moves.most_common(2))
