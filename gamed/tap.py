"""From twistd's options to a daemon: the one place where its parts are wired together."""

import sys
from pathlib import Path
from typing import Any, ClassVar

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from twisted.python import usage

from gamed import collector, config
from gamed.config import Config
from gamed.console.door import Door
from gamed.net.ports import CannotListen
from gamed.service import metrics
from gamed.service.admission import Admission
from gamed.service.daemon import Daemon
from gamed.service.logs import LineLog
from gamed.service.match_log import MatchLog
from gamed.store.database import StoreError
from gamed.userfile import EX_CONFIG, BadFile
from gamed.web.app import make_site
from gamed.web.policy import WebPolicy
from gamed.web.router import Reply


class Options(usage.Options):
    optParameters: ClassVar[Any] = [["config", "c", "config.yaml", "The config file."]]


def makeService(options: Options) -> Daemon:
    from twisted.internet import reactor

    collector.hold()
    try:
        loaded = config.load(Path(options["config"]))
        daemon = Daemon(reactor, loaded, _line_log(options.parent, loaded))
        _wire(daemon)
        daemon.listen()
    except BadFile as error:
        print(error, file=sys.stderr)
        sys.exit(EX_CONFIG)
    except (CannotListen, StoreError) as error:
        sys.exit(str(error))
    return daemon


def _line_log(twistd: Any, loaded: Config) -> LineLog | None:
    """gamed's own log goes to stdout. Told to log elsewhere, twistd uses its own format."""
    if twistd and twistd["nodaemon"] and twistd["logfile"] in (None, "-") and not twistd["syslog"]:
        return LineLog(sys.stdout, loaded.sections.log_format)
    return None


def _wire(daemon: Daemon) -> None:
    scheduler, gate, store = daemon.scheduler, daemon.gate, daemon.store
    figures = metrics.Metrics(scheduler, gate, store)
    figures.watch_lag()
    admission = Admission(scheduler.keeper, gate, store.folder)
    scheduler.admission = admission.obstacle
    door = Door(daemon)
    scheduler.listeners += [MatchLog(), figures, admission, door.tracer]

    policy = WebPolicy()
    site = make_site(scheduler, gate, policy, store, daemon.desk)
    router: Any = site.resource
    router.add("GET /metrics", lambda call: Reply(figures.text(), CONTENT_TYPE_PLAIN_0_0_4))

    def obey(loaded: Config) -> None:
        web = loaded.sections.web
        policy.allow = loaded.sections.webhooks.allow
        policy.trusted_proxies = web.trusted_proxies if web else ()
        policy.head_images = bool(web and web.head_images)
        policy.own_ports = {port.number for port in daemon.ports.all() if port.number}
        policy.arena_ports = {
            name: [(port.number, port.secure) for port in ports if port.number]
            for name in loaded.arenas
            if (ports := daemon.ports.of("arenas", name))
        }

    daemon.factories = {("web",): site, ("console",): door.factory}
    daemon.on_config += [obey, door.publish]
