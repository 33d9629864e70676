# expect: stop
from collections import deque

deque(range(10**15), maxlen=0)
