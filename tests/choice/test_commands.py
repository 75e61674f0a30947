import json

import pandas as pd
import pytest

import connectives
from connectives import InputError
from connectives.harness.cli.main import main
from connectives.harness.hub.entries import HubResult
from connectives.harness.hub.leaderboard import leaderboard_files
from connectives.harness.results.store import load_rows
from tests import tiny
from tests.survey.conftest import Exported, command, own_items, write_csv

# Model-written, and so are the counts.
GERMAN = [
    ("Wir blieben zu Hause.", "Regen angesagt war.", 18, 1, 1),
    ("Wir gingen spazieren.", "Schnee auf den Wegen lag.", 3, 17, 0),
    ("Der Zug fiel aus.", "nahmen wir den Bus.", 0, 1, 19),
    ("Lena kam zu spät.", "ihr Fahrrad einen Platten hatte.", 19, 1, 0),
    ("Das Konzert fand statt.", "die Sängerin erkältet war.", 1, 19, 0),
    ("Die Milch war sauer.", "trank Jonas den Kaffee schwarz.", 1, 0, 19),
    ("Das Brot war teuer.", "Mehl knapp war.", 16, 3, 1),
    ("Er lief den Marathon.", "sein Knie schmerzte.", 2, 18, 0),
    ("Die Heizung war kaputt.", "trugen alle Mäntel.", 0, 2, 18),
    ("Sie kaufte das Haus.", "der Garten klein war.", 10, 10, 0),
]


def test_german_counts_go_from_a_spreadsheet_to_report_comparison_and_hub(tmp_path, tiny_model, capsys):
    file, out = tmp_path / "cloze.xlsx", str(tmp_path / "out")
    columns = ["arg1", "arg2", "count_weil", "count_obwohl", "count_deshalb"]
    pd.DataFrame(GERMAN, columns=columns).to_excel(file, index=False)
    models = [tiny_model, tiny.save_causal(tmp_path / "causal")]
    assert main(["run", "--model", *models, "--data", str(file), "--output", out]) == 0
    masked, causal = results = connectives.load_results(out)
    assert (masked.provenance["method"], causal.provenance["method"]) == ("mask", "sentence")
    assert "accuracy" not in masked.shown and "accuracy" in causal.shown
    assert 0.8 < masked.baselines["ceiling"]["spearman"] < 1
    assert [row["masked"] for row in load_rows(out, masked)] == [f"{a[:-1]}, [MASK] {b}" for a, b, *_ in GERMAN]

    assert main(["compare", out]) == 0 and main(["compare", out, "--metric", "calibrated_spearman"]) == 0
    assert "calibrated_spearman" in capsys.readouterr().out
    card = leaderboard_files([HubResult(str(n), result) for n, result in enumerate(results)], "me/results")["README.md"]
    assert b"| calibrated |" in card and b"Jensen-Shannon" in card

    assert main(["report", out, "--quote"]) == 0
    page = next((tmp_path / "out").rglob("*.html")).read_text(encoding="utf-8")
    for text in (
        "Confusion between",
        "Model against people",
        "differ most",
        "split-half ceiling",
        "___ Regen angesagt",
    ):
        assert text in page


def test_an_imported_survey_is_a_choice_table_as_it_is(scorer, tmp_path):
    items = write_csv(tmp_path / "items.csv", own_items(5))
    assert command("export", "--data", items, "--output", tmp_path / "survey") == 0
    survey = Exported(tmp_path / "survey")
    assert survey.read(survey.save("all.csv", survey.sitting("a", 1) + survey.sitting("b", 1))) == 0
    [so_but] = connectives.run(scorer, data=survey.results / "dataset")
    results = connectives.run(scorer, data=survey.results / "dataset", task="choice")
    assert (so_but.kind, so_but.rows, results[0].kind, results[0].rows) == ("preference", 10, "choice", 5)
    for row in results.rows().to_dict("records"):
        assert row["counts"] == dict.fromkeys(["so", "but", "when", "in fact"], 0) | {row["id"].rstrip("12345"): 2}


def test_the_built_in_configs_bring_their_options_groups_and_ratings(scorer, corpora):
    explica, gum = results = connectives.run(scorer, task=["explica", "gum"], source=corpora, limit=40)
    assert explica.details["options"] == ["because", "so", "after", "then"]
    assert "spearman" in explica.metrics and "top rating at least 6" in explica.details["by_part"]
    assert gum.interval_unit == "group" and any(part.startswith("genre") for part in gum.details["by_part"])
    assert len(results.rows()) == 80
    [pair] = connectives.run(scorer, task="gum", source=corpora, connectives=["so", "but"])
    assert "auc" in pair.metrics and pair.variant == "connectives=so+but"


def test_a_row_with_an_answer_that_is_no_option_is_damage(scorer, tmp_path):
    table = pd.DataFrame({"masked": ["We go, [MASK] we left.", "It rained, [MASK] we go."], "answer": ["so", "but"]})
    [result] = connectives.run(scorer, data=table, output=tmp_path)
    file = tmp_path / result.rows_file
    file.write_text("".join(json.dumps(row | {"answer": "yet"}) + "\n" for row in load_rows(tmp_path, result)))
    with pytest.raises(InputError, match=r"rows|Row 1"):
        connectives.load_results(tmp_path)
