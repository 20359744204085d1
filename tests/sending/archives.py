"""Archives of each kind, made from names and contents."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

from git_gage.core.secrets.zstd import ZstdFile


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with io.BytesIO() as out:
        with zipfile.ZipFile(out, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, method)
        return out.getvalue()


def tarred(files):
    with io.BytesIO() as out:
        with tarfile.open(fileobj=out, mode="w") as archive:
            for name, data in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        return out.getvalue()


def _zstd(data):
    with io.BytesIO() as out:
        with ZstdFile(out, "w") as file:
            file.write(data)
        return out.getvalue()


PACKERS = {
    "zip": zipped,
    "stored.zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files), mtime=0),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files), preset=0),
    "tar.zst": lambda files: _zstd(tarred(files)),
}
