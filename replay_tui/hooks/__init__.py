"""The agents' hooks: what each agent sends and obeys, and the settings that turn them on."""
