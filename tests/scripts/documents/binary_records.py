import struct

for layout, values in [
    ("<4sHhIq", (b"HEAD!", 65535, -2, 7, -(2**63))), (">BxcH?", (1, b"z", 258, 5)), ("bil", (-1, 2, 3)), ("!3H 2s", (1, 2, 3, b"a")),
    ("<ffff", (0.1, -0.0, 1e-45, float("inf"))), (">ddd", (1 / 3, 5e-324, 1.7e308)), ("<eee", (1.5, 65504, 6e-8)), ("=Ld", (9, 2)),
]:
    packed = struct.pack(layout, *values)
    print(layout, struct.calcsize(layout), packed.hex(), struct.unpack(layout, packed))

pair, buffer = struct.Struct("<HH"), bytearray(10)
pair.pack_into(buffer, 2, 1, 2)
print(buffer, pair.size, pair.unpack_from(buffer, 4), list(pair.iter_unpack(buffer[:8])), struct.unpack_from("<H", buffer, -6))
for attempt in [
    lambda: struct.unpack("<I", b"abc"), lambda: struct.pack("<HH", 1), lambda: struct.pack("<H", "1"), lambda: struct.calcsize("<z"),
    lambda: pair.unpack_from(buffer, 8), lambda: struct.pack("<f", 1e39),
]:
    try:
        attempt()
    except (struct.error, OverflowError) as error:
        print(error)
