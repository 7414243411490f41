"""Renders the bundled example: a dressed figure, its DensePose picture and two tops."""
