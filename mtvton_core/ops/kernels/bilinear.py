"""Device functions for bilinear sampling, all in fp32.

`corners` are four values in the order top left, top right, bottom left, bottom right.
"""

from typing import Any

import triton
import triton.language as tl


@triton.jit
def locate(coordinate: tl.tensor, low: tl.tensor, high: tl.tensor) -> Any:
    """The whole pixel and the fraction of a coordinate held to low..high. NaN goes to `low`."""
    coordinate = tl.minimum(tl.where(coordinate > low, coordinate, low), high)
    whole = tl.floor(coordinate)
    return whole.to(tl.int32), coordinate - whole


@triton.jit
def blend(corners: tl.tuple, across: tl.tensor, down: tl.tensor) -> Any:
    """The interpolated value, and its slopes along x and y."""
    top_slope = corners[1] - corners[0]
    bottom_slope = corners[3] - corners[2]
    top = corners[0] + across * top_slope
    slope_y = corners[2] + across * bottom_slope - top
    return top + down * slope_y, top_slope + down * (bottom_slope - top_slope), slope_y


@triton.jit
def share(step: tl.tensor, fraction: tl.tensor) -> Any:
    """A tap's share, along one axis, of the pixel that lies `step` past its whole part."""
    return tl.where(step == 0, 1 - fraction, tl.where(step == 1, fraction, 0.0))
