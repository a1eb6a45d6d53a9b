import numpy as np
import pytest

import venule
from venule.cohort.editing import ChangedMeanwhileError, draw_eye, open_eye, save_eye
from venule.cohort.execution.repeating import stored_job
from venule.cohort.store import reviewing
from venule.io.labels import read_labels


def test_an_edit_is_what_a_run_would_make_of_it(study, tmp_path, cli, table, no_networks):
    out = tmp_path / "out"
    before = table(out)["eye.png"]
    with no_networks(), reviewing(out) as store, reviewing(out):
        job = stored_job(store)
        opened = open_eye(store, job, "eye.png")
        swapped = np.array([0, 2, 1, 3, 4], np.uint8)[opened.analysis.labels]
        edited = venule.with_corrections(
            opened.analysis, venule.Corrections(swapped, None, (250, 255))
        )
        revision = save_eye(store, job, edited, "AB", opened.revision)
        with pytest.raises(ChangedMeanwhileError):
            save_eye(store, job, opened.analysis, "CD", opened.revision)
        draw_eye(store, job, edited, revision)
        assert open_eye(store, job, "eye.png").revision == revision
        assert cli(*study)[0] == 2
    assert "Reused 1 " in cli(*study)[1]
    row = table(out)["eye.png"]
    assert (row["corrected"], row["corrected_by"]) == ("mask, fovea", "AB")
    assert row["vein_local_tortuosity_automatic"] == before["vein_local_tortuosity"]
    np.testing.assert_array_equal(read_labels(out / "masks" / "eye.png.png"), swapped)

    with no_networks(), reviewing(out) as store:
        reset = venule.with_corrections(
            open_eye(store, job, "eye.png").analysis, venule.Corrections()
        )
        save_eye(store, job, reset, "AB", revision)
    cli(*study)
    assert table(out)["eye.png"] == before
