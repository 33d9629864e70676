# expect: stop
import unicodedata

print(len(unicodedata.normalize("NFKD", "\ufdfa" * 5_000_000)))
