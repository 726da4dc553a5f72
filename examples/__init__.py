"""An example service with a scripted history, and the demo that plays an agent in it."""
