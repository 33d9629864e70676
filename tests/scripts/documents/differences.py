import difflib

matcher = difflib.SequenceMatcher(None, "tide gate keeper", "tidal gatekeepers")
print(matcher.ratio(), matcher.quick_ratio(), matcher.real_quick_ratio(), matcher.find_longest_match())
print(matcher.get_matching_blocks(), matcher.get_opcodes())
print(difflib.SequenceMatcher(str.isspace, " abcd", "abcd abcd").get_opcodes())
print([difflib.SequenceMatcher(None, "x" + "ab" * 120, "ab" * 120, auto).ratio() for auto in (True, False)])
print(difflib.get_close_matches("appel", ["ape", "apple", "peach", "puppy"]))

old = [f"line {n}\n" for n in range(12)]
new = ["first\n", *old[:3], "line three\n", *old[4:11]]
print("".join(difflib.unified_diff(old, new, "old", "new", "Monday", n=1)))
print("".join(difflib.context_diff(old, new, "old", "new", n=1)))
print(list(difflib.unified_diff(old, old)), list(difflib.unified_diff([], ["a"], lineterm="")))
delta = list(difflib.ndiff(["one\n", "two apples\n", "three\n"], ["ore\n", "two ample\n", "tree\n", "emu\n"]))
print("".join(delta), list(difflib.restore(delta, 2)))
