"""The matcher "unrolled" without torch: kernels that are handed its weights as arrays."""
