"""A synthetic studio: pairs of a flat garment and a figure wearing it, with exact labels."""
