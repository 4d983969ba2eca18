"""What the bridge says when a gradient cannot be delivered."""

SECOND_DERIVATIVE = "second derivatives do not pass through tensorparity.bridge"


class LostGradientWarning(RuntimeWarning):
    """A gradient was due to cross into or out of Jittor, and nothing had asked for it."""
