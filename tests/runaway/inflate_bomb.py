# expect: stop
import zlib

packer = zlib.compressobj(9)
block = bytes(1 << 20)
first = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
again = packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)
print(len(zlib.decompressobj().decompress(first + again * 5000)))
