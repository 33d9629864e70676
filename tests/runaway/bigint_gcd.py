# expect: stop
import math

print(math.gcd(7**700_000 + 1, 3**1_200_000 + 2))
