"""Rules that flag what keeps going wrong, and replaying other rules on the past."""
