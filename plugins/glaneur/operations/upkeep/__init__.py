"""What keeps an installation sound over the years: retention and the audit."""
