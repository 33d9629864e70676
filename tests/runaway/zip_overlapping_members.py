# expect: stop
import io, zipfile

data = io.BytesIO()
with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("a", bytes(200_000))
archive = zipfile.ZipFile(data)
archive.filelist *= 1_000_000
print(archive.testzip())
