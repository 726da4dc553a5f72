"""A small shop's memories, made up for the tests and for trying a server by hand."""

from datetime import date, timedelta

from scripts.memory_servers.server import Seed

REFRESH = Seed(
    "Refresh tokens rotate on every use\nA stolen refresh token was replayed in March, so reuse now ends the login.",
    "2025-03-10",
    ["auth"],
    ["src/auth/token.py"],
)
LEGACY = Seed(
    "Refresh tokens used to last a year\nThe old gateway never rotated a refresh token.",
    "2025-01-05",
    ["legacy"],
    ["gateway/tokens.py"],
)
RETRY = Seed(
    "Failed payments are retried only once\nA second retry charged customers twice when the bank timed out.",
    "2025-04-02",
    paths=["src/billing/charge.py"],
)
PRIVATE = Seed(
    "Invoices are rounded half to even\nThe auditors asked for it. <private>Their fee was 9000.</private>",
    "2025-05-20",
    ["billing"],
    ["src/billing/invoice.py"],
)
THUMBNAILS = Seed(
    "Thumbnails are rendered in a queue\nResizing images in the request made uploads slow.",
    "2025-06-11",
    ["media"],
    ["src/media/thumbnails.py"],
    source="design-review",
)
RECENT = Seed(
    "The search index moved to its own host\nReindexing the catalogue starved the checkout of memory.",
    str(date.today() - timedelta(days=2)),
    paths=["deploy/search.yaml"],
)
SHOP = [LEGACY, REFRESH, RETRY, PRIVATE, THUMBNAILS, RECENT]
PAYROLL = [Seed("Payroll refresh tokens rotate every hour\nSalaries are confidential.", tags=["auth"])]
