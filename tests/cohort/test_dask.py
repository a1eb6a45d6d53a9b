import pytest

pytest.importorskip("distributed")

# A scheduler, or given its address a worker. Both keep to this machine.
SERVER = """
import asyncio, sys
from distributed import Scheduler, Worker
async def serve():
    where = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    if sys.argv[1:]:
        server = await Worker(sys.argv[1], nthreads=1, local_directory=sys.argv[2], **where)
    else:
        server = await Scheduler(port=0, **where)
    print(server.address, flush=True)
    await server.finished()
asyncio.run(serve())
"""


def test_a_cluster_that_loses_a_worker_gives_the_local_table(many, tmp_path, start, wait_for_rows):
    photos, local = many
    scheduler = start("-c", SERVER, stderr=None)
    address = scheduler.stdout.readline().strip()
    doomed = start("-c", SERVER, address, tmp_path / "doomed", stderr=None)
    out = tmp_path / "out"
    run = start("-m", "venule", "quality", photos, "-o", out, "--scheduler", address)
    wait_for_rows(out, 3)
    doomed.kill()
    assert not (out / "results.csv").exists()
    start("-c", SERVER, address, tmp_path / "survivor", stderr=None)
    said = run.communicate(timeout=120)[0]
    assert run.returncode == 0, said
    assert (out / "results.csv").read_bytes() == local


def test_a_users_biomarker_runs_on_workers_that_lack_its_file(tmp_path, start, save, table):
    address = start("-c", SERVER, stderr=None).stdout.readline().strip()
    start("-c", SERVER, address, tmp_path / "worker", stderr=None)
    (tmp_path / "mine.py").write_text(
        "import venule\nradius = venule.Biomarker('radius', 'px', 'R', lambda eye: eye.radius_px)"
    )
    command = ("-m", "venule", "analyze", save(tmp_path / "eye.png"), "-o", "out", "--no-report")
    options = ("--scheduler", address, "--biomarker", "mine:radius")
    for reused in (False, True):
        said = start(*command, *options, cwd=tmp_path).communicate(timeout=120)[0]
        assert ("Reused 1 " in said) == reused, said
    row = table(tmp_path / "out")["eye.png"]
    assert row["radius"] == row["disc_radius_px"] != ""
