"""A finished build; the gate, the history and the difference between two builds."""
