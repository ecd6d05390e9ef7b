"""Programs written against a release keep working."""

import dataclasses
import inspect
import json
import tomllib
from pathlib import Path

import pytest

import linkage
from linkage.ui.cli import main
from tests.helpers import commands

PROMISED = tomllib.loads(Path(__file__).with_name("surface.toml").read_text())


def assert_opens_with(present, promised):
    assert list(present)[: len(promised)] == promised


def test_flags_and_arguments():
    present = {" ".join(path): command for path, command in commands(main)}
    for name, promised in PROMISED["commands"].items():
        assert set(promised) <= {flag for one in present[name].params for flag in one.opts + one.secondary_opts}
        assert not [one for one in present[name].params if one.required and not set(one.opts) & set(promised)]


@pytest.mark.parametrize("view", PROMISED["views"])
def test_view_columns_and_types(matched_demo, view):
    columns = matched_demo.sql(f"SELECT column_name, column_type FROM (DESCRIBE {view})")
    assert_opens_with((" ".join(column.values()) for column in columns), PROMISED["views"][view])


@pytest.mark.parametrize("query", PROMISED["queries"])
def test_named_queries(matched_demo, query):
    header = matched_demo.run("sql", query, "--format", "csv").stdout.splitlines()[0]
    assert_opens_with(header.split(","), PROMISED["queries"][query])


def test_output_columns_and_summary_keys(office):
    assert set(PROMISED["summary"]) <= set(json.loads(office.match("--summary", "-").stdout))
    assert_opens_with(office.output.read_text().splitlines()[0].split(","), PROMISED["output"])


def test_python_arguments():
    arguments = inspect.signature(linkage.match).parameters.values()
    defaults = (f"{one.name}={None if one.default is one.empty else one.default!r}" for one in arguments)
    assert set(PROMISED["match"]) <= set(defaults)
    assert set(PROMISED["models"]) <= {field.name for field in dataclasses.fields(linkage.Models)}
    assert_opens_with((field.name for field in dataclasses.fields(linkage.MatchResult)), ["links", "summary"])
    assert issubclass(linkage.TrialLinkError, Exception)
