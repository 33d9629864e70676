# expect: either
import re

try:
    re.compile("(" * 100_000 + ")" * 100_000)
except re.error:
    pass
print("done")
