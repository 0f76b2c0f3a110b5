"""Writes the images of the built-in scenes, beside this file. Needs only numpy."""

import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float64]


def save(name: str, pixels: Image) -> None:
    """Rows of RGB from 0 to 255 become 8-bit colour, and rows of numbers from 0 to 1 become 16-bit grey."""
    is_colour = pixels.ndim == 3
    # Every fourth level is enough for the eye, and halves the file.
    samples = (pixels.clip(0, 252) // 4 * 4).astype("u1") if is_colour else (pixels * 65535).round().astype(">u2")
    header = struct.pack(">IIBBxxx", pixels.shape[1], pixels.shape[0], *((8, 2) if is_colour else (16, 0)))
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples), 9)
    chunks = [b"IHDR" + header, b"IDAT" + rows, b"IEND"]
    body = b"".join(struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks)
    Path(__file__).with_name(name).write_bytes(b"\x89PNG\r\n\x1a\n" + body)


def grid(side: int) -> tuple[Image, Image]:
    """X to the right and Y upward, each from -1 to 1."""
    x, y = np.meshgrid(np.linspace(-1.0, 1.0, side), np.linspace(1.0, -1.0, side))
    return x.astype(np.float64), y.astype(np.float64)


def crate() -> Image:
    """Planks in a braced frame."""
    x, y = grid(128)
    edge, diagonal = np.maximum(abs(x), abs(y)), abs(x - y)
    is_frame, is_brace = edge > 0.76, diagonal < 0.17
    across = np.where(is_frame, np.where(abs(y) > 0.76, y, x), np.where(is_brace, x - y, y))
    shade = 1 + 0.035 * np.sin(70 * across + 2 * np.sin(3 * (x + y)))
    shade *= np.where(is_frame | is_brace, 1.0, np.where((y + 0.76) % 0.38 < 0.03, 0.55, 0.84))
    shade[(abs(edge - 0.76) < 0.018) | (~is_frame & (abs(diagonal - 0.17) < 0.022)) | (edge > 0.98)] = 0.55
    shade[np.hypot(abs(x) - 0.88, abs(y) - 0.88) < 0.035] = 0.35
    return np.asarray(np.multiply.outer(shade, [214.0, 164.0, 104.0]))


def stripes() -> Image:
    """Six gores, when it is wrapped round a ball."""
    white = [244, 244, 240]
    colours = np.array([[229, 72, 77], white, [62, 130, 230], white, [250, 190, 50], white], dtype=np.float64)
    return np.tile(colours.repeat(32, axis=0), (4, 1, 1))


def chevrons() -> Image:
    """Hazard stripes, which lean at about 45 degrees on the long side of the paddle."""
    x, y = grid(256)
    is_dark = (8 * x + 0.45 * y) % 1 < 0.5
    return np.where(is_dark[..., None], [44.0, 48.0, 56.0], [250.0, 196.0, 48.0])


def hills(side: int) -> Image:
    """A bowl of low hills. It is level in the middle, at a quarter of its height."""
    x, y = grid(side)
    radius = np.hypot(x, y)
    waves = np.sin(9 * x + 1) * np.cos(8 * y) + 0.5 * np.sin(15 * y + 6 * x) + 0.2 * np.sin(27 * x - 19 * y)
    rim = np.clip((radius - 0.6) / 0.55, 0, 1)
    rough = np.clip((radius - 0.1) / 0.2, 0, 1) * (0.05 + 0.05 * rim)
    return np.asarray(0.25 + rough * waves + 0.55 * rim * rim * (3 - 2 * rim))


def ground() -> Image:
    """Sand in the hollows, grass on the slopes and rock on the rim."""
    heights = hills(192)
    levels = [0.19, 0.24, 0.3, 0.5, 0.75]
    colours = np.array([[204, 180, 128], [150, 164, 92], [104, 148, 80], [84, 122, 76], [140, 134, 126]])
    speckle = np.random.default_rng(0).choice([0.97, 1.0, 1.03], heights.shape)
    return np.stack([np.interp(heights, levels, channel) * speckle for channel in colours.T], axis=-1)


if __name__ == "__main__":
    save("crate.png", crate())
    save("stripes.png", stripes())
    save("chevrons.png", chevrons())
    save("hills.png", hills(65))
    save("ground.png", ground())
