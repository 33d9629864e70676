"""Containers that are large enough to be indexed or paged, against plain models of them."""

import io
import xml.etree.ElementTree as ET
from collections import OrderedDict

state = 1


def below(bound):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % bound


for size in (1, 2, 7, 9, 40):
    ordered, keys = OrderedDict.fromkeys(range(size)), list(range(size))
    for step in range(300):
        key, choice = below(size), below(6)
        if key not in ordered:
            ordered[key] = None
            keys.append(key)
        elif choice < 3:
            ordered.move_to_end(key, last=False)
            keys.remove(key)
            keys.insert(0, key)
        elif choice == 3:
            ordered.move_to_end(key)
            keys.remove(key)
            keys.append(key)
        else:
            assert ordered.popitem(choice == 4)[0] == keys.pop(-1 if choice == 4 else 0)
        assert list(ordered) == keys == list(reversed(ordered))[::-1] and (key in ordered) == (key in keys)
    print(keys[:8])

pairs = {"a": 1, "b": 2, "c": 3}
print(list(reversed(pairs.items())), list(reversed(pairs.values())), list(reversed("aé€😀")))
try:
    for key in reversed(pairs):
        del pairs[key]
except RuntimeError as error:
    print(error)

buffer, model = bytearray(range(200)), list(range(200))
for step in range(400):
    start = below(2) * below(len(model) + 1)
    end, new = start + below(9), [below(256) for _ in range(below(8))]
    buffer[start:end] = model[start:end] = new
    buffer[1::7] = model[1::7] = [step % 256] * len(model[1::7])
    assert list(buffer) == model and buffer == bytes(model)
del buffer[::2]
print(len(buffer), buffer[:6].hex())

text, versions = "é" * 300, []
for step in range(200):
    text += "aé€😀"[below(4)] * below(9) + f"<{step}>"
    versions.append(text)
    for version in (text, versions[below(len(versions))]):
        at, characters = below(len(version)), list(version)
        assert (version[at], version[-1], version[at:][-40:]) == (characters[at], ">", "".join(characters[at:][-40:]))
        assert characters[version.rindex("<")] == "<" and version.find(">", at) == characters.index(">", at)
print(len(text), text.isascii())

for stream, alphabet in ((io.BytesIO(), b"ab\ncd\r\n"), (io.StringIO(newline=""), "aé\ncd\r\n")):
    stream.write(alphabet[:2] * 700 + alphabet * 900)
    total = 0
    for step in range(400):
        stream.seek(below(stream.seek(0, 2) + 40))
        choice = below(40)
        if choice < 18:
            stream.write(alphabet[below(7) :] * (1 + below(3) ** 8))
        elif choice == 18:
            stream.truncate(stream.seek(0, 2) - below(300))
        elif choice == 19:
            total += len(stream.getvalue())
        for piece in (stream.read(below(3) ** 7), stream.readline(), stream.readline(below(5))):
            total = (total * 31 + len(piece) + piece.count(alphabet[:1]) + stream.tell()) % 1000003
    print(total, len(stream.getvalue()), stream.getvalue().count(alphabet[:2]))


class Bag:
    shared = "of the class"


bag, model = Bag(), {}
for step in range(1500):
    name, choice = f"k{below(130)}", below(8) if step < 1000 else 4 + below(4)
    if choice < 5:
        model[name] = step
        if choice % 2:
            setattr(bag, name, step)
        else:
            bag.__dict__[name] = step
    elif choice == 5:
        assert vars(bag).pop(name, None) == model.pop(name, None)
    elif name in model:
        delattr(bag, name)
        del model[name]
    bag.step = model["step"] = step
    assert getattr(bag, name, None) == model.get(name) and list(vars(bag).items()) == list(model.items())
print(len(model), "__dict__" in vars(bag))

seen = []
for step in range(4):
    seen.append((bag.shared, Bag.shared))
    if step == 2:
        bag.shared = "its own"
    Bag.shared = step
print(seen)


class Key:
    def __init__(self, n):
        self.n = n

    def __hash__(self):
        return self.n

    def __eq__(self, other):
        return self.n == other.n


for make in (int, Key):
    sets = [{make(n) for n in numbers} for numbers in ([], [1], [1, 9], range(5), [7, 8, 9])]
    for a in sets:
        for b in sets:
            rest = set(a)
            rest -= b
            sizes = len(rest), len(a - b), len(a & b), len(a.intersection(list(b), a))
            truths = a == b, a != b, a < b, a >= b, a.issubset(b), a.issuperset(b), a.isdisjoint(b)
            print(*sizes, *map(int, truths), sep="", end=" ")
        print()

root = ET.fromstring("<a><b n='1'><c>x</c><b n='2'><c>y</c></b></b><c>z</c></a>")
print([c.text for c in root.findall(".//c")], root.findtext("c"), root.findtext(".//b[@n='2']/c"), root.find("d"))
