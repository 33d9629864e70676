import io
import tarfile
import zipfile
import zlib

assert zlib.decompress(zlib.compress(data)) == data
for window in 15, -15, 31:
    try:
        zlib.decompressobj(window).decompress(data, 10_000)
    except zlib.error:
        pass
try:
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for name in archive.namelist():
            archive.read(name)
    else:
        tarfile.open(fileobj=io.BytesIO(data)).getnames()
except (zipfile.BadZipFile, tarfile.TarError, zlib.error, OSError, EOFError, ValueError, RuntimeError, MemoryError):
    pass
