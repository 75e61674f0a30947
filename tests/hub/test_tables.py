from connectives.harness.userdata.reading import read_table
from tests.userdata.tables import PLAIN
from tests.userdata.test_folders import IDS, PAIR, PREMISES, TSV


def test_a_hub_dataset_of_text_files_gives_what_its_files_give(hub):
    hub.add("dataset", "maker/nails", {"train.tsv": TSV.encode(), "test.tsv": TSV.encode()})
    table = read_table("maker/nails", PLAIN, PAIR)
    assert (table["id"], table["premise"]) == (IDS * 2, PREMISES * 2)
    assert table.where(4) == "maker/nails, test.tsv row 2"
