# Walks a paged listing through an iterator class, and merges its records by key.
from dataclasses import dataclass, field


@dataclass
class Account:
    name: str
    tags: set = field(default_factory=set)
    seen: int = 0

    @property
    def is_active(self):
        return self.seen > 20


class Pages:
    SIZE = 50

    def __init__(self, total):
        self.total, self.at, self.rows = total, 0, []

    def __iter__(self):
        return self

    def __len__(self):
        return self.total - self.at

    def __next__(self):
        if not self.rows:
            if not len(self):
                raise StopIteration
            self.rows = [{"user": f"User{n * 7919 % 6007}", "tags": f"a{n % 3},b{n % 11}"} for n in range(self.at, self.at + self.SIZE)][::-1]
            self.at += self.SIZE
        return self.rows.pop()


accounts = {}
for number, row in enumerate(Pages(125_000)):
    name = row["user"].lower()
    account = accounts.get(name) or accounts.setdefault(name, Account(name))
    account.tags |= set(row["tags"].split(","))
    account.seen += 1
active = sorted(filter(lambda account: account.is_active, accounts.values()), key=lambda account: (-len(account.tags), account.name))
print(number, len(active), active[0].name, sorted(active[0].tags)[:3])
