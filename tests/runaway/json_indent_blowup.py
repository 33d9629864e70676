# expect: stop
import json

print(len(json.dumps([[[1] * 1000]], indent=10**9)))
