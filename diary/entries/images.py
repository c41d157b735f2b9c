"""Turns an uploaded picture into the JPEG that is stored. Nothing here needs Django, and Pillow loads on first use."""

from __future__ import annotations

import io
import re
import struct
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 40 * 1024 * 1024
MAX_PIXELS = 120_000_000
MAX_SIDE = 2048
QUALITY = 85
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF")

# What a JPEG needs in order to be drawn: frame headers, Huffman and quantisation tables, scans, restart intervals.
_PICTURE_SEGMENTS = {0xC0, 0xC1, 0xC2, 0xC4, 0xDA, 0xDB, 0xDD}
_BARE_JFIF = re.compile(rb"\xff\xe0\x00\x10JFIF\x00.{7}\x00\x00", re.DOTALL)
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7]")
_MAX_SEGMENTS = 200


class Picture(NamedTuple):
    data: bytes
    width: int
    height: int


class BadImage(ValueError):
    """The file is refused: it has too many "bytes" or "pixels", or is in no "format" that can be read."""

    def __init__(self, reason: Literal["bytes", "pixels", "format"]) -> None:
        super().__init__(reason)
        self.reason = reason


def prepare(file: BinaryIO) -> Picture:
    """An upright sRGB JPEG that fits the page and has no metadata. One that is so already is kept byte for byte."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadImage("bytes")
    _load_pillow()
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise BadImage("pixels")
            if image.mode in ("RGB", "L") and max(image.size) <= MAX_SIDE and _is_bare_jpeg(data):
                image.load()  # proves that it decodes
                return Picture(data, *image.size)
            return _encode(image)
    except Image.DecompressionBombError as error:
        raise BadImage("pixels") from error
    except (BadImage, MemoryError):
        raise
    except Exception as error:  # the decoders report a damaged file with many kinds of exception
        raise BadImage("format") from error


@cache
def _load_pillow() -> None:
    import pi_heif
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit would warn about photos that ours allows
    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _is_bare_jpeg(data: bytes) -> bool:
    """Whether the file is picture data alone. Metadata can also sit between scans and after the end."""
    if not data.startswith(b"\xff\xd8\xff"):
        return False
    at = header.end() if (header := _BARE_JFIF.match(data, 2)) else 2
    for _ in range(_MAX_SEGMENTS):
        if not _MARKER.match(data, at) or data[at + 1] not in _PICTURE_SEGMENTS:
            break
        is_scan = data[at + 1] == 0xDA
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
        if is_scan and (following := _MARKER.search(data, at)):
            at = following.start()
    return data[at:] == b"\xff\xd9"


def _encode(image: Image) -> Picture:
    from PIL import Image

    scale = min(1, MAX_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    image.draft(None, size)  # a JPEG decodes straight to a half, a quarter or an eighth
    image.load()
    turn, profile = _turn(image), image.info.get("icc_profile")
    image = _in_srgb(_opaque(image).resize(size, Image.Resampling.BICUBIC, reducing_gap=2), profile)
    if turn is not None:
        image = image.transpose(Image.Transpose(turn))
    image.info = {}  # Pillow would copy a comment from here
    out = io.BytesIO()
    image.save(out, "JPEG", quality=QUALITY, optimize=True)
    return Picture(out.getvalue(), *image.size)


def _turn(image: Image) -> int | None:
    """The transposition that sets it upright. `exif_transpose` also rewrites the EXIF, and fails on odd tags."""
    from PIL.ExifTags import Base
    from PIL.Image import Transpose

    try:
        orientation = image.getexif().get(Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):  # damaged EXIF is no reason to refuse the picture
        return None
    return {
        2: Transpose.FLIP_LEFT_RIGHT,
        3: Transpose.ROTATE_180,
        4: Transpose.FLIP_TOP_BOTTOM,
        5: Transpose.TRANSPOSE,
        6: Transpose.ROTATE_270,
        7: Transpose.TRANSVERSE,
        8: Transpose.ROTATE_90,
    }.get(orientation)


def _opaque(image: Image) -> Image:
    """The picture as 8-bit grey, RGB or CMYK, on white where it was transparent."""
    from PIL import Image

    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion clips to white
        return image.point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        paper = Image.new(layer.mode[:-1], layer.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _in_srgb(image: Image, profile: bytes | None) -> Image:
    from PIL import ImageCms

    if profile:
        with suppress(ImageCms.PyCMSError):  # browsers ignore a damaged or mismatched profile too
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")
