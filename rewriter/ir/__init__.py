"""The intermediate representation: typed values, programs and their meaning. It knows no input format."""
