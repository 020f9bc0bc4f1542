"""The types that the API gives back, by topic, so that a command imports only its own."""
