# expect: stop
import random

print(len(random.Random(1).choices("ab", k=10**11)))
