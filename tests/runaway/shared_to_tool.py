# expect: stop
x = [0]
for _ in range(60):
    x = [x, x]
echo(value=x)
