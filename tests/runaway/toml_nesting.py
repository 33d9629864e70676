# expect: stop
import tomllib

print(tomllib.loads("a = " + "[" * 200_000))
