# Parse months of standup posts into sections, and find lasting blockers and the people who skip most.
import random
from collections import Counter, defaultdict
from datetime import date, timedelta

rng = random.Random(20)
VERBS = ["review", "fix", "deploy", "test", "document", "refactor"]
THINGS = ["billing API", "search index", "login page", "mobile build", "data export", "alerts"]
BLOCKERS = ["none", "None", "n/a", "waiting on design", "CI is flaky", "need prod access"]
members = [f"user{i:03d}" for i in range(150)]
days = [d for n in range(150) if (d := date(2024, 1, 1) + timedelta(days=n)).weekday() < 5]


def write_post():
    style = rng.choice(["*{}*:", "{}:", "_{}_:"])
    lines = []
    for heading in ("Yesterday", "Today"):
        lines.append(style.format(heading))
        lines.extend(f" • {rng.choice(VERBS)} {rng.choice(THINGS)}" for _ in range(rng.randint(1, 3)))
    lines.append(f"{style.format('Blockers')} {rng.choice(BLOCKERS)}")
    return "\n".join(lines)


def parse(text):
    sections, current = {}, None
    for line in text.splitlines():
        head, colon, rest = line.partition(":")
        name = head.strip("*_ ").lower()
        if colon and name in ("yesterday", "today", "blockers"):
            current, line = name, rest
        if current and (item := line.strip(" -•")):
            sections.setdefault(current, []).append(item)
    return sections


history = {day: [{"user": m, "text": write_post()} for m in members if rng.random() < 0.9] for day in days}

missed, streaks, longest = Counter(), defaultdict(dict), {}
plans, planned, done = {}, 0, 0
for day, posts in history.items():
    updates = {post["user"]: parse(post["text"]) for post in posts}
    missed.update(m for m in members if m not in updates)
    for user, update in updates.items():
        planned += len(plans.get(user, []))
        done += sum(1 for item in plans.get(user, []) if item in update["yesterday"])
        plans[user] = update["today"]
        blockers = [b for b in update.get("blockers", []) if b.lower() not in {"none", "n/a"}]
        streaks[user] = {b: streaks[user].get(b, 0) + 1 for b in blockers}
        for blocker, length in streaks[user].items():
            longest[blocker] = max(longest.get(blocker, (0,)), (length, user, day))

print(f"{sum(len(posts) for posts in history.values())} posts; {done / planned:.1%} of plans reported done")
for blocker, (length, user, day) in sorted(longest.items()):
    print(f"{blocker}: {user}, {length} standups up to {day:%d %b}")
print("missed most:", missed.most_common(3))
