"""Where a convolution's taps lie before their offsets are added."""

from typing import NamedTuple


class Geometry(NamedTuple):
    stride_y: int
    stride_x: int
    padding_y: int
    padding_x: int
    dilation_y: int
    dilation_x: int
