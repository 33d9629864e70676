# expect: stop
import hashlib

data = b"x" * 12_000_000
while True:
    hashlib.sha3_512(data).digest()
