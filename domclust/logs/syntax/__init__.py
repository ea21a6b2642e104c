"""How lines become a table of text. What its columns mean is for `formats` to say."""
