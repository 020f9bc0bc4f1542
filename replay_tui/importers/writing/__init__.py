"""Turning records into steps and evidence, whatever format they came from."""
