text, prefixes = "", []
for i in range(600):
    text += f"é{i},"
    if i % 200 == 199:
        prefixes.append(text)
branch = prefixes[0] + "!"
print([len(prefix) for prefix in prefixes], branch[-6:], prefixes[1][len(branch) - 1], text[1500], text[-7::2])
print(sum(text[i] == "é" for i in range(len(text))), text.index("é599"), text[1000:1010][::-1])

queue = {i: str(i) for i in range(300)}
while len(queue) > 3:
    del queue[next(iter(queue))]
queue[0] = "again"
print(queue, queue.popitem(), 298 in queue, 5 in queue, {1: "int", 1.0: "float", True: "bool"})

rows = [{"id": 1, "name": "a"}, {"name": "b", "id": 2}, {"x": 0, "y": 0, "id": 3, "name": "c"}]
print([(row["id"], row["name"]) for row in rows])
for x in (7, -7, 7.5, True, 2**63 - 1, -(2**63)):
    print(x // 4, x % 4, x // 3, x % 3, x + 1, x - 1, x * 2, x * 0.5, -x, x / 2, x < 7, x <= 7, x > 7, x != 7)
nan = float("nan")
print([1 if test else 0 for test in (nan < 1, nan >= 1, nan == 1, nan != 1)], 1 if nan >= 1 else 0, 1 if not nan < 1 else 0)
