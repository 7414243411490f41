"""Many try-ons in one run, written to a folder with a page to browse them."""
