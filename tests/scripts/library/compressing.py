def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import gzip, io, zlib

text = "".join(f"line {n} {n * n}\n" for n in range(9000)).encode()
made_by_zlib = bytes.fromhex("789ccb48cdc9c957c8402701680308b1")
print(zlib.decompress(made_by_zlib), zlib.adler32(b"abc"), zlib.crc32(b"abc"))
for wbits in (15, -15, 31):
    packed = zlib.compress(text, 9, wbits)
    unpacker = zlib.decompressobj(47 if wbits > 0 else wbits)
    parts = [unpacker.decompress((packed + b"more")[at : at + 5000]) for at in range(0, len(packed) + 4, 5000)]
    print(len(packed) < len(text) // 2, b"".join(parts) == text, unpacker.eof, unpacker.unused_data)
unpacker = zlib.decompressobj()
print(unpacker.decompress(zlib.compress(text), 10), len(unpacker.decompress(unpacker.unconsumed_tail) + unpacker.flush()))
packer = zlib.compressobj(0)
print(zlib.decompressobj().decompress(packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH)) == text)
show(lambda: zlib.decompress(b"junk"), lambda: zlib.decompress(made_by_zlib[:-3]), lambda: zlib.compress("text"))
show(lambda: zlib.decompress(zlib.compress(b"")), lambda: zlib.compress(b"", 10))

packed = gzip.compress(text)
print(packed[:10], gzip.decompress(packed + b"\0\0" + gzip.compress(b"!")) == text + b"!", gzip.decompress(b""))
show(lambda: gzip.decompress(b"plain"), lambda: gzip.decompress(packed[:-9]), lambda: gzip.decompress(packed[:-1] + b"\1"))
for mode in ("wt", "at"):
    with gzip.open("log.gz", mode, encoding="utf-8") as file:
        print("é", mode, file=file)
print(list(gzip.open("log.gz", "rt", encoding="utf-8")), open("log.gz", "rb").read()[10:14])
with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
    print(file.readline(), file.seek(100_000), file.read(9), file.seek(5), file.read(4), file.tell(), file.seek(0, 2))
show(file.read, lambda: gzip.open("log.gz", "rb", encoding="utf-8"))
