"""One task per network, under the name of its stage."""

from collections.abc import Callable

from .base import Setup, Task
from .cloth_segmenter import ClothSegmenterTask
from .gfla_cloth_warper import ClothWarperTask
from .person_parser import PersonParserTask
from .seg_warper import SegWarperTask
from .superimpose import SuperimposeTask

TASKS: dict[str, Callable[[Setup], Task]] = {
    "person-parser": PersonParserTask,
    "cloth-segmenter": ClothSegmenterTask,
    "seg-warper": SegWarperTask,
    "gfla-cloth-warper": ClothWarperTask,
    "superimpose": SuperimposeTask,
}
