# expect: stop
import json

print(json.dumps(object(), default=lambda value: [object()]))
