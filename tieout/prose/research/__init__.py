"""Reading a research answer: its passages, figures and stance."""
