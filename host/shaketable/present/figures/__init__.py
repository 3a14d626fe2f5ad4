"""Pictures, drawn with matplotlib. ``style`` has their look, and ``saving`` turns one into a file."""
