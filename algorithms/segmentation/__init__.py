"""Supercells: SLIC clustering and its distances."""
