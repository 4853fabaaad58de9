"""The keys that apply to all the engines of a tournament, or to all of a daemon's residents."""

from gamed.core.settings import Model
from gamed.engines.hand_ins.limits import HandInLimits
from gamed.engines.packages import Packages
from gamed.util.user_file import FilePath


class CommonEngineKeys(Model):
    """These stand at the top of a tournament's file, and of the config."""

    sandbox: bool = True
    share: tuple[FilePath, ...] = ()
    packages: Packages = Packages()
    hand_in_limits: HandInLimits = HandInLimits()
