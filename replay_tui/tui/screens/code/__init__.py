"""Code: which step wrote this line, why, and was it tested?"""
