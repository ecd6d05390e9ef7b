"""The one answer to "is this the same trial?", which every job asks for."""
