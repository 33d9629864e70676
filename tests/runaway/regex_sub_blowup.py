# expect: stop
import re

text = "a" * 1_000_000
print(len(re.sub("", text, text)))
