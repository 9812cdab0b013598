"""The simulation study of the default method, which goes beyond the paper."""
