import io
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from diary.entries.images import MAX_BYTES, BadImage, prepare

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def flag(size=(64, 32)):
    """Blue, with a red top left corner."""
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def saved(image, format="JPEG", **options):
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


def prepared(data):
    picture = prepare(io.BytesIO(data))
    image = Image.open(io.BytesIO(picture.data))
    assert (image.format, image.size) == ("JPEG", (picture.width, picture.height))
    return image


def refusal(data):
    with pytest.raises(BadImage) as caught:
        prepare(io.BytesIO(data))
    return caught.value.reason


def near(colour):
    return pytest.approx(colour, abs=16)


def phone_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = "secret"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (35.0, 0.0, 41.0)
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_a_photo_comes_out_upright_with_no_metadata(format, orientation):
    data = saved(flag(), format, exif=phone_exif(orientation), xmp=b"<x>secret</x>", comment=b"secret")
    image, upright = prepared(data), ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    assert image.size == ((32, 64) if orientation > 4 else (64, 32))
    for corner in [(3, 3), (-3, 3), (3, -3), (-3, -3)]:
        assert image.getpixel(corner) == near(upright.getpixel(corner))
    assert [marker for marker, _ in image.applist] == ["APP0"]


def test_a_heic_photo_is_turned_once_and_loses_its_place(request):
    # flag(), saved by pillow-heif with phone_exif(6). The decoder that we ship cannot write this format.
    image = prepared((request.path.parent / "flag.heic").read_bytes())
    assert image.size == (32, 64)
    assert image.getpixel((28, 3)) == near(RED)
    assert not image.getexif()


@pytest.mark.parametrize(("size", "fitted"), [((4200, 2100), (2048, 1024)), ((1, 5000), (1, 2048)), ((9, 7), (9, 7))])
def test_a_photo_is_shrunk_to_fit_and_never_enlarged(size, fitted):
    assert prepared(saved(flag(size))).size == fitted


@pytest.mark.parametrize(
    ("image", "format", "options", "colour"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG", {}, WHITE),
        (Image.new("RGBA", (8, 8), (255, 0, 0, 128)), "WEBP", {}, (255, 127, 127)),
        (Image.new("LA", (8, 8), (0, 0)), "PNG", {}, WHITE),
        (Image.new("P", (8, 8), 0), "GIF", {"transparency": 0}, WHITE),
        (Image.new("I;16", (8, 8), 32768), "PNG", {}, (128, 128, 128)),
        (Image.new("1", (8, 8), 1), "PNG", {}, WHITE),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", {}, RED),
        (Image.new("RGB", (8, 8), RED), "GIF", {"save_all": True, "append_images": [flag((8, 8))]}, RED),
        (Image.new("RGB", (8, 8), RED), "MPO", {"save_all": True, "append_images": [flag((8, 8))]}, RED),
        (Image.new("RGB", (8, 8), RED), "JPEG", {"icc_profile": b"damaged"}, RED),
        (Image.new("RGB", (8, 8), RED), "JPEG", {"exif": b"Exif\0\0damaged"}, RED),
        (Image.new("RGB", (8, 8), RED), "PNG", {"exif": b"Exif\0\0damaged"}, RED),
    ],
)
def test_every_kind_of_picture_keeps_its_colour_on_white(image, format, options, colour):
    assert prepared(saved(image, format, **options)).getpixel((6, 6)) == near(colour)


def test_a_colour_profile_is_applied_and_dropped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    image = prepared(saved(Image.new("RGB", (8, 8), RED), icc_profile=swapped))
    assert image.getpixel((4, 4)) == near(BLUE)
    assert "icc_profile" not in image.info


@pytest.mark.parametrize(
    "data", [saved(flag()), saved(flag(), progressive=True), prepare(io.BytesIO(saved(flag(), "PNG"))).data]
)
def test_a_clean_jpeg_is_kept_byte_for_byte(data):
    assert prepare(io.BytesIO(data)).data == data


@pytest.mark.parametrize("segment", [b"\xff\xfe", b"\xff\xe0", b"\xff\xe1", b"\xff\xed"])
def test_metadata_is_found_wherever_a_jpeg_holds_it(segment):
    clean, note = saved(flag(), progressive=True), segment + b"\x00\x0asecret.."
    for at in (2, 20, clean.rindex(b"\xff\xda"), len(clean) - 2, len(clean)):
        assert b"secret" not in prepare(io.BytesIO(clean[:at] + note + clean[at:])).data


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = saved(flag(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    assert refusal(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]) == "pixels"


def test_too_many_bytes_are_refused():
    assert refusal(saved(flag()).ljust(MAX_BYTES + 1)) == "bytes"


@pytest.mark.parametrize(
    "data", [b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", saved(flag(), "EPS"), saved(flag((400, 400)))[:1200]]
)
def test_other_files_and_half_photos_are_refused(data):
    assert refusal(data) == "format"


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "AVIF"]), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_file_gives_a_picture_or_a_reason(format, at, value):
    data = bytearray(saved(flag(), format, exif=phone_exif(6)))
    data[at % len(data)] = value
    try:
        assert prepared(data).mode == "RGB"
    except BadImage as error:
        assert error.reason in ("format", "pixels")
