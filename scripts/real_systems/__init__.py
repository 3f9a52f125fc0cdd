"""Starts real systems, for verify_real_systems.py and verify_plans.py."""
