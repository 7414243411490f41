"""The pack's nodes: thin adapters between ComfyUI and `mtvton_core`."""

from comfy_api.latest import ComfyExtension, io

from . import host
from .cloth_segmenter import ClothSegmenter
from .gfla_cloth_warper import GFLAClothWarper
from .load_photo import LoadPhoto
from .loader import Loader
from .logo_refiner import LogoRefiner
from .person_mask import PersonMask
from .person_parser import PersonParser
from .seg_warper import SegWarper
from .superimpose import Superimpose
from .try_on import TryOn


class Extension(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        host.prepare_folders()
        return [
            Loader,
            TryOn,
            PersonParser,
            ClothSegmenter,
            SegWarper,
            GFLAClothWarper,
            LogoRefiner,
            Superimpose,
            PersonMask,
            LoadPhoto,
        ]
