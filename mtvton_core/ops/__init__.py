"""Modulated deformable convolution (DCNv2) and GFLA's local attention."""

from .interface import attention_hidden, deform_conv2d, local_attention

__all__ = ["attention_hidden", "deform_conv2d", "local_attention"]
