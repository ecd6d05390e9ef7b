"""The institution that keeps a list: its sites, its people, and the studies that name them."""
