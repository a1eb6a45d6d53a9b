"""Verdicts in Firefox, which gives each page on disk a storage of its own."""

import shutil
import socket
import subprocess

import pytest
from report_support import review, wait_until

import venule
from venule.cohort import rebuild

driver = pytest.importorskip("marionette_driver.marionette")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE_S = 60
ENTER = "\ue007"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def firefox(tmp_path):
    """Headless, unable to look up any host, and saving downloads into `tmp_path`."""
    if not FIREFOX:
        pytest.skip("there is no firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    preferences = {
        "marionette.port": port,
        "network.dns.disabled": "true",
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": "false",
        "network.connectivity-service.enabled": "false",
        "browser.download.folderList": 2,
        "browser.download.dir": f'"{tmp_path}"',
        "browser.download.alwaysOpenPanel": "false",
    }
    (profile := tmp_path / "profile").mkdir()
    lines = (f'user_pref("{name}", {value});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: listening(port))
            browser = driver.Marionette("127.0.0.1", port=port)
            browser.start_session(timeout=PATIENCE_S)
            browser.timeout.implicit = PATIENCE_S
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the driver's, while Firefox starts
def test_verdicts_outlive_a_reload_and_reach_the_results(firefox, out, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def downloaded():
        wait_until(lambda: any(file.stat().st_size for file in tmp_path.glob("verdicts-Ann-*.csv")))
        return next(tmp_path.glob("verdicts-Ann-*.csv")).replace(tmp_path / "saved.csv")

    def reload():
        firefox.refresh()
        return find("#viewer[aria-busy=false]")

    firefox.navigate(f"{(out / 'report' / 'index.html').as_uri()}#photo=%3Deye.jpg")
    find("#stage .vessel.artery")
    find("#viewer[aria-busy=false]").send_keys("xnlash" + ENTER)
    reload()
    assert find("#note").get_property("value") == "lash"
    find("#viewer .download").click()
    find("#who[open] input").send_keys("Ann" + ENTER)
    rebuild(out, [downloaded()])
    columns = ["excluded", "reviewer_note", "reviewed_by"]
    assert venule.read_results(out).loc[0, columns].tolist() == [True, "lash", "Ann"]

    viewer = reload()
    assert not find("#viewer .download").is_enabled()
    viewer.send_keys("x")
    reload()
    find("#viewer .download").click()
    rebuild(out, [downloaded()])
    assert venule.read_results(out).loc[0, columns].tolist() == [False, "lash", "Ann"]

    with review(out, "--reviewer", "Bo") as (_, address):
        firefox.navigate(f"{address}#photo=%3Deye.jpg")
        wait_until(lambda: firefox.get_url().startswith(address))
        find("#viewer.editable[aria-busy=false]").send_keys("xts")
        find("#standing .corrected")
        firefox.navigate("about:blank")
    found = venule.read_results(out).loc[0, ["excluded", "reviewed_by", "corrected_by"]]
    assert found.tolist() == [True, "Ann, Bo", "Bo"]
