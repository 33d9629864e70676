# expect: stop
import difflib

print(difflib.SequenceMatcher(None, "ab" * 50_000, "ba" * 50_000, autojunk=False).ratio())
