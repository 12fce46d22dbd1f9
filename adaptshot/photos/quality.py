"""How light and how sharp a photo is. Both only mean something beside other photos."""

import numpy as np

from adaptshot.arrays import Pixels


def brightness_and_sharpness(pixels: Pixels) -> tuple[float, float]:
    """The mean green level, and the finest detail as a share of the coarser detail."""
    green = pixels[::4, :, 1].astype(np.int16), pixels[:, ::4, 1].T.astype(np.int16)
    lines = np.concatenate(green)  # rows and columns, so that turning the photo changes little
    fine = np.abs(np.diff(lines, n=2)).sum()
    coarse = np.abs(lines[:, 4:] - lines[:, :-4]).sum()
    return float(lines.mean()), float(fine / (coarse + 1))
