"""The memory servers in the user's config, and the guards between them and us.

Importing this loads no adapter and no HTTP library: those wait until a call is really made.
"""
