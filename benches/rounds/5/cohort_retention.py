# Build a monthly cohort retention table from signups and activity, and compare the plans.
import random
from collections import Counter, defaultdict
from datetime import date, timedelta

rng = random.Random(158)
START, END = date(2023, 1, 1), date(2024, 6, 30)
STAY = {"free": 0.8, "team": 0.9, "enterprise": 0.95}

signups, activity = [], []
for user in range(8000):
    day = START + timedelta(days=rng.randrange(365))
    plan = rng.choices(list(STAY), weights=[6, 3, 1])[0]
    signups.append({"id": user, "joined": day.isoformat(), "plan": plan})
    while day <= END and rng.random() < STAY[plan]:
        activity.append({"user": user if rng.random() > 0.002 else -user - 1, "day": day.isoformat()})
        day += timedelta(days=rng.randint(1, 30))


def month_index(iso):
    day = date.fromisoformat(iso)
    return day.year * 12 + day.month - 1


cohort_of = {u["id"]: month_index(u["joined"]) for u in signups}
sizes = Counter(cohort_of.values())
active = defaultdict(set)
unknown = set()
for event in activity:
    cohort = cohort_of.get(event["user"])
    if cohort is None:
        unknown.add(event["user"])
    else:
        active[cohort, month_index(event["day"]) - cohort].add(event["user"])

print(f"{len(activity)} events, {len(unknown)} unknown users")
for cohort in sorted(sizes)[::4]:
    year, month = divmod(cohort, 12)
    cells = " ".join(f"{len(active[cohort, age]) / sizes[cohort]:4.0%}" for age in range(1, 7))
    print(f"{year}-{month + 1:02d} {sizes[cohort]:4} {cells}")
for plan in STAY:
    users = [u["id"] for u in signups if u["plan"] == plan]
    kept = sum(user in active[cohort_of[user], 3] for user in users)
    print(f"{plan}: {kept / len(users):.1%} active in month 3")
