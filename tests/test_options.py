"""An option is declared once, and is a flag, a keyword and a line of help."""

import inspect
import re
import shlex
import subprocess
import sys

import pytest

import connectives
from connectives.harness.api import RUN_OPTIONS
from connectives.harness.cli.flags import with_flags
from connectives.harness.cli.main import parse
from connectives.harness.options import declared


def test_every_option_of_run_is_a_flag_a_keyword_and_a_line_of_help(capsys):
    with pytest.raises(SystemExit):
        parse(["run", "--help"])
    flags = {
        flag.replace("-", "_") for flag in re.findall(r"^  --(?:no-)?([\w-]+)", capsys.readouterr().out, re.MULTILINE)
    }
    assert flags == set(inspect.signature(connectives.run).parameters) == {"model", *declared(RUN_OPTIONS)}
    assert [name for name in flags if f"\n    {name}: " not in connectives.run.__doc__] == []


def test_a_misspelt_keyword_is_refused_with_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'train_limit'"):
        connectives.run("model", trainlimit=5)


@pytest.mark.parametrize(
    ("keywords", "idle"),
    [
        ({"task": "en", "recipe": "paper"}, "recipe"),
        ({"task": "sample", "two_way": True}, "two_way"),
        ({"task": "sample", "recipe": "tfidf", "vectors": True}, "vectors"),
    ],
)
def test_an_option_that_would_change_nothing_is_refused(keywords, idle):
    with pytest.raises(connectives.InputError, match=f"`{idle}=`"):
        connectives.run("never-opened", **keywords)


@pytest.mark.parametrize("command", ["run --model m", "predict --claim Yes"])
def test_a_bad_table_is_refused_before_torch_is_imported(command, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n")
    script = (
        "import sys; from connectives.harness.cli.main import main;"
        f"assert main({[*command.split(), '--data', 'bad.csv']}) == 1; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_flags_that_a_message_suggests_can_be_typed_as_they_are():
    suggested = shlex.split(with_flags('`label={"-1": "attack", "2": "no stance"}` `connectives=["so", "in fact"]`'))
    parsed = parse(["run", "--model", "m", *suggested])
    assert (parsed.label, parsed.connectives) == (["-1=attack", "2=no stance"], ["so", "in fact"])
