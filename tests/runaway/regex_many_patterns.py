# expect: stop
import itertools
import re

kept = [re.compile(rf"(\w{{50}}[a-z]+){{20}}{n}") for n in itertools.count()]
