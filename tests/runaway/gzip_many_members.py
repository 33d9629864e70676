# expect: stop
import gzip

print(len(gzip.decompress(gzip.compress(bytes(100_000)) * 100_000)))
