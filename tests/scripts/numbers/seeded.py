import random
import secrets
import uuid

random.seed(42)
print(random.random(), random.randint(1, 100), random.randrange(10, 0, -3), random.randrange(10**30))
cards = list(range(10))
random.shuffle(cards)
print(cards, random.choice("abcdef"), random.sample(cards, 3), random.sample(range(1000), 7))
print(random.sample("ab", 4, counts=[3, 5]), random.choices("abc", k=4), random.choices("abc", [5, 1, 0.5], k=6))
print(random.getrandbits(70), random.randbytes(5), random.uniform(1, 2), random.triangular(0, 10, 2))
for seed in (0, -(2**70), 1.5, "text", b"bytes"):
    r = random.Random(seed)
    drawn = [r.gauss(0, 1), r.gauss(5, 2), r.normalvariate(0, 1), r.lognormvariate(0, 1), r.expovariate(2)]
    drawn += [r.gammavariate(0.5, 2), r.gammavariate(3, 1), r.betavariate(2, 5), r.paretovariate(3)]
    print([round(value, 10) for value in drawn], round(r.weibullvariate(1, 2), 10))
state = random.getstate()
first = [random.random() for _ in range(700)]
random.setstate(state)
print(first == [random.random() for _ in range(700)], first[-1])

print(random.Random().random() != random.Random().random(), len(secrets.token_hex(8)), secrets.randbelow(1))
print(uuid.uuid4().version, uuid.uuid4() != uuid.uuid4(), uuid.uuid1().variant, secrets.compare_digest("a", "b"))
named = uuid.uuid5(uuid.NAMESPACE_DNS, "example.org")
print(repr(named), named.fields, named.bytes_le, uuid.UUID(named.urn) == named, uuid.uuid3(uuid.NAMESPACE_URL, "x"))
