# expect: stop
import io

buffer = io.StringIO()
buffer.seek(10**11)
buffer.write("x")
print(len(buffer.getvalue()))
