# expect: stop
text = "龠" * 200_000
while True:
    text.encode("shift_jis").decode("gbk", "replace")
