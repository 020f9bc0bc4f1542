"""Compare: would another rule have done better?"""
