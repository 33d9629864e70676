# expect: stop
import json

print(len(json.loads("[" + "{}," * 4_000_000 + "{}]")))
