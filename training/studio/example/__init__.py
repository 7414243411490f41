"""The bundled example: one figure and a garment of each category, finished for print."""
