import re

from tests.support.daemon import ROOT


def test_the_nginx_example_listens_wherever_debians_default_site_does():
    """nginx picks a server by address before name, so the default site would get the rest."""
    listens = re.findall(r"^ +listen (\S+);", (ROOT / "docs/service.md").read_text(), re.M)
    assert listens == ["80", "[::]:80"]
