"""More examples from an annotated record: distortions, and made-up rhythms played with its beats."""
