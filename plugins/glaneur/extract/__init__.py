"""What every dataset's readers share: finding dates, times and amounts, and asking a model for quotes."""
