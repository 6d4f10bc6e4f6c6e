"""Returns and bucket characteristics in vectorized pandas, for one monthly period: what the SQL is measured against.

It reads each file once and only the columns that it needs, works on integer keys, and has no loop over rows or groups.
"""
