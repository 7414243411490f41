"""The back end made of fused Triton kernels. Importing it imports Triton."""

from .attention import attention_backward, attention_forward
from .deform import deform_backward, deform_forward

__all__ = ["attention_backward", "attention_forward", "deform_backward", "deform_forward"]
