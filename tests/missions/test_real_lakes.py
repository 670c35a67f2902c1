import pytest
from geography import check_mission_on, map_errors
from harness import DATA, flotilla, rows, summary

pytestmark = pytest.mark.skipif(
    not DATA.exists(), reason="set FLOTILLA_DATA to a folder of real data"
)
LAKES = [file for file in sorted(DATA.glob("lakes/*")) if file.suffix not in (".png", ".plan")]


@pytest.mark.parametrize("lake", LAKES, ids=lambda file: file.name)
def test_a_lake_needs_only_its_map(lake, tmp_path):
    flotilla("run", "--map", lake, "--out", tmp_path)
    check_mission_on(lake, tmp_path)


@pytest.mark.parametrize("field", sorted(DATA.glob("fields/*.tif")), ids=lambda file: file.name)
def test_a_raster_serves_as_lake_and_truth(field, tmp_path):
    flotilla("run", "--truth", field, "--out", tmp_path)
    for band, name in enumerate(summary(tmp_path)["parameters"], 1):
        ours, nearest_sample = map_errors(tmp_path, name, field, band)
        assert ours < nearest_sample, name


def test_an_image_gives_local_metres(tmp_path):
    image = DATA / "lakes/ypacarai_thesis_map.png"
    done = flotilla("run", "--map", image, "--set", "map.cell_m=10", "--out", tmp_path)
    assert "local metres" in done.stdout and "x_m" in rows(tmp_path / "samples.csv")[0]
