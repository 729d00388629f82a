"""Each Python that a gate starts loads this file. It loads deck_report, and then steps aside.

An option in PYTEST_ADDOPTS would displace the team's own --junitxml, and a name in PYTEST_PLUGINS would stop a
pytest whose command sets PYTHONPATH itself.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [place for place in sys.path if os.path.abspath(place) != HERE]

# Under a name that is no file, so that the team's coverage does not measure it.
WATCH = '''
class PytestWatch(object):
    """Finds no module. It waits until pytest has its list of plugins."""

    def find_spec(self, name, path=None, target=None):
        config = sys.modules.get("_pytest.config")
        if "deck_report" in sys.modules or not hasattr(config, "default_plugins"):
            return None
        plugin = sys.modules["deck_report"] = type(sys)("deck_report")
        plugin.HERE = HERE
        with open(os.path.join(HERE, "deck_report.py")) as source:
            exec(compile(source.read(), "<deck_report>", "exec"), plugin.__dict__)
        config.default_plugins += ("deck_report",)

    def invalidate_caches(self):
        pass

sys.meta_path.insert(0, PytestWatch())
'''
if sys.version_info >= (3, 6) and os.environ.get("DECK_REPORTS"):
    exec(compile(WATCH, "<deck_report>", "exec"), {"os": os, "sys": sys, "HERE": HERE})

# The file of this name that Python would have loaded.
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = this
