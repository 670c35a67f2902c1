import json

from harness import flotilla


def test_a_hundred_seeds_break_no_guarantee_and_fire_every_fault():
    report = json.loads(
        flotilla(
            "chaos", "--seeds", "1..100", "--range-m", 2000, "--set", "truth.count=1", "--json"
        ).stdout
    )
    assert report["failures"] == []
    assert len(report["faults"]) == 37
    assert all(counts["seeds_where_it_fired"] > 0 for counts in report["faults"].values())
