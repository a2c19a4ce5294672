"""Training and scoring the network that marks waves."""
