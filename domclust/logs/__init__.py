"""Log formats: text in, one frame of connections out."""
