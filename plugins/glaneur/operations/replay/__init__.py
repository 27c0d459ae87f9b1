"""Does the work again from one stage, beside what is published, and then applies it at once."""
