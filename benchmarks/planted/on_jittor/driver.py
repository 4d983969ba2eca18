from planted import masked_bugs  # noqa: F401
from planted.registry import plant
from tensorparity.adapters.jittor.driver import *  # noqa: F403
from tensorparity.adapters.jittor.driver import FUNCTIONAL, MODULE

plant(MODULE, FUNCTIONAL)
