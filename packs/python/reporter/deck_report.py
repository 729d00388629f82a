"""A pytest plugin that writes the run's tests for deck, as JUnit XML. PYTEST_DONT_REWRITE"""

import os
import time

ELEMENTS = {"failed": "failure", "skipped": "skipped", "flaky": "flakyFailure"}
ONLY_TELLS = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test", "cacheshow")


def pytest_configure(config):
    if "DECK_REPORTS" not in os.environ or any(getattr(config.option, name, None) for name in ONLY_TELLS):
        return
    # Out of the environment, so that neither a worker nor a pytest that a test starts reports too.
    folder = os.environ.pop("DECK_REPORTS")
    config.add_cleanup(lambda: os.environ.update(DECK_REPORTS=folder))
    places = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if globals().get("HERE") in places:
        places.remove(HERE)
        os.environ["PYTHONPATH"] = os.pathsep.join(places)
        if not places:
            del os.environ["PYTHONPATH"]
    config.pluginmanager.register(Report(folder, str(getattr(config, "rootpath", None) or config.rootdir)))


def describe(report):
    """The error first, since a long traceback is cut."""
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].replace("Skipped: ", "", 1)
    if hasattr(report, "wasxfail"):
        return "expected to fail: " + report.wasxfail if report.wasxfail else "expected to fail"
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        return report.longreprtext
    entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", [])
    places = [place for place in [getattr(entry, "reprfileloc", None) for entry in entries] if place] or [crash]
    return crash.message + "".join("\n    at %s:%s" % (os.path.abspath(str(at.path)), at.lineno) for at in places[::-1])


def escaped(text):
    return "".join("&#%d;" % ord(each) if each in '&<>"' else each for each in str(text)[:20000])


class Report(object):
    def __init__(self, folder, root):
        self.folder = folder
        self.root = root
        self.tests = {}

    def pytest_collectreport(self, report):
        if not report.passed:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report):
        try:
            self.add(report)
        except Exception:
            pass  # The command's own outcome must not depend on its report.

    def add(self, report):
        line = report.location[1] if hasattr(report, "duration") else None
        test = self.tests.setdefault(report.nodeid, {"status": None, "message": "", "line": line})
        if report.outcome == "rerun":
            test.update(status="flaky", message=describe(report))
        elif report.passed:
            if report.when == "call" and test["status"] in (None, "skipped"):
                test.update(status="passed")
        elif test["status"] != "failed":
            test.update(status=report.outcome, message=describe(report))

    def pytest_sessionfinish(self):
        cases = "".join(self.case(nodeid, **test) for nodeid, test in self.tests.items() if test["status"])
        try:
            name = os.path.join(self.folder, "pytest-%d-%f.xml" % (os.getpid(), time.time()))
            with open(name, "w", encoding="utf-8", errors="replace") as file:
                file.write("<testsuites>\n%s</testsuites>\n" % cases)
        except OSError:
            pass

    def case(self, nodeid, status, message, line):
        file, _, rest = nodeid.partition("::")
        titles, bracket, parameters = rest.partition("[")
        name = titles.replace("::", " \u203a ") + bracket + parameters or file
        element = ELEMENTS.get(status)
        return '<testcase name="%s" file="%s" line="%s">%s</testcase>\n' % (
            escaped(name),
            escaped(os.path.join(self.root, file)),
            line + 1 if isinstance(line, int) else "",
            "<%s>%s</%s>" % (element, escaped(message), element) if element else "",
        )
