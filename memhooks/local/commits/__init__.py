"""The commits that HEAD reaches, as a source."""
