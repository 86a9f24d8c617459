"""Any layer onto one grid."""
