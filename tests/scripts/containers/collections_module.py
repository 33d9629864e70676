from collections import (
    ChainMap,
    Counter,
    OrderedDict,
    UserDict,
    UserList,
    abc,
    defaultdict,
    deque,
    namedtuple,
)


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


groups = defaultdict(list)
for word in ["ant", "bee", "asp"]:
    groups[word[0]].append(word)
print(groups, groups.get("z"), groups.copy(), dict(groups), groups == dict(groups))
attempt(lambda: defaultdict()["k"])
counts = Counter("abracadabra")
counts["z"] += 1
counts.update(word for word in "ab")
counts.subtract({"c": 3})
print(
    counts,
    counts.most_common(2),
    counts["?"],
    counts.total(),
    +counts,
    -counts,
    "".join(Counter(a=2).elements()),
)
left, right = Counter(a=3, b=1), Counter(a=1, c=2)
print(
    left + right,
    left - right,
    left | right,
    left & right,
    left <= left + right,
    Counter(a=0) == Counter(),
    left != right,
)
left += right
print(left, Counter())
recent = OrderedDict(a=1, b=2, c=3)
recent.move_to_end("a")
recent.move_to_end("c", last=False)
print(
    recent,
    recent.popitem(last=False),
    recent.popitem(),
    OrderedDict(),
    OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1),
)
settings = ChainMap({"a": 1}, {"a": 0, "b": 2})
settings["c"] = 3
print(
    settings,
    dict(settings),
    len(settings),
    settings.new_child({"b": 9})["b"],
    settings.parents,
    list(settings.items()),
)
Point = namedtuple("Point", "x, y", defaults=[0])
point = Point(1)
x, y = point
print(
    point,
    point.x,
    point._replace(y=2),
    point._asdict(),
    Point._make([3, 4]),
    Point._fields,
    point == (1, 0),
    {point: 1},
)
attempt(lambda: Point())
attempt(lambda: Point(1, 2, 3))
attempt(lambda: Point(1, x=2))
attempt(lambda: Point(1, z=2))
attempt(lambda: namedtuple("Bad", "a class"))
queue = deque("abc", maxlen=4)
queue.extend("de")
queue.appendleft("z")
queue.rotate(1)
print(
    queue,
    queue[0],
    queue[-1],
    len(queue),
    "z" in queue,
    queue.maxlen,
    list(reversed(queue)),
    queue.popleft(),
    queue.pop(),
)
queue = deque(range(5))
queue.extendleft([8, 9])
queue.remove(2)
queue.insert(1, 7)
queue[0] = 6
del queue[2]
queue.reverse()
queue += [5]
print(
    queue,
    queue.index(7),
    queue.count(1),
    queue == queue.copy(),
    deque([1]) < deque([2]),
    bool(deque()),
    sum(queue),
    queue + queue,
)
attempt(lambda: deque().pop())
attempt(lambda: deque()[0])
attempt(lambda: [queue.append(n) for n in queue])


class Lower(UserDict):
    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)


print(Lower({"A": 1}, B=2), UserList([1]) + [2], Lower(A=1).get("a"))
for value in ([], (), "", {}, set(), 1, iter([]), len, queue, settings):
    print(
        [
            int(isinstance(value, kind))
            for kind in (
                abc.Iterable,
                abc.Sequence,
                abc.Mapping,
                abc.Set,
                abc.Sized,
                abc.Hashable,
                abc.Callable,
                abc.Iterator,
            )
        ]
    )
