# expect: either
import re

print(bool(re.match(r"(?:(a)|(b)|ab)*\1c", "ab" * 5_000_000)))
print("done")
