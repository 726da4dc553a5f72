"""Charging a card through the payment gateway."""

import time

ATTEMPTS = 2
PAUSE_SECONDS = 1


def charge(gateway, order):
    for _ in range(ATTEMPTS):
        headers = {"Idempotency-Key": order.id}
        try:
            return gateway.post("/charges", {"cents": order.cents}, headers)
        except TimeoutError:
            time.sleep(PAUSE_SECONDS)
    raise TimeoutError(order.id)
