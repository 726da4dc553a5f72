"""The bits of a commit's `traits` column."""

TELLING = 1  # the message says something once trailers and "wip" lists are set aside
REASON = 2  # it gives a reason
COSMETIC = 4  # its subject speaks of formatting, typos or comments
BOT = 8
