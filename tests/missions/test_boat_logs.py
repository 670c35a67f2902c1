from harness import ROOT, flotilla, rows


def test_a_boats_own_log_gives_a_mission_its_earlier_samples(tmp_path):
    lake = ["--map", ROOT / "examples/lake.geojson", "--set", "map.cell_m=50", "--max-samples", 6]
    flotilla("run", *lake, "--set", "parameters=[{name='depth'}]", "--out", tmp_path / "first")
    log = ["FMT, 1, 23, DPTH, QLLf, TimeUS,Lat,Lng,Depth"]
    for i, row in enumerate(rows(tmp_path / "first/samples.csv"), 1):
        log.append(f"DPTH, {i}000000, {row['lat']}, {row['lon']}, {i}.5")
    (tmp_path / "boat.log").write_text("\n".join(log))

    truth = ["--truth", tmp_path / "first/maps/depth.tif", "--set", "parameters=[{name='depth'}]"]
    earlier = ["--set", f"earlier=[{{file='{tmp_path}/boat.log'}}]"]
    flotilla("run", *lake, *truth, *earlier, "--out", tmp_path / "next")
    samples = rows(tmp_path / "next/samples.csv")
    depths = [float(row["depth"]) for row in samples if row["journal"] == "earlier"]
    assert depths == [1.5, 2.5, 3.5, 4.5, 5.5, 6.5]
