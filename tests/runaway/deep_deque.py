# expect: either
from collections import deque

a, b = deque(), deque()
for _ in range(50_000):
    a, b = deque([a]), deque([b])
print(a == b, len(repr(a)))
print("done")
