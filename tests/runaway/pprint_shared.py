# expect: stop
import pprint

x = ["ha"]
for _ in range(12):
    x = [x] * 10
print(len(pprint.pformat(x)))
