# expect: stop
import re

print(len(re.findall("(?=(.*))", "a" * 1_000_000)))
