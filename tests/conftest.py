import itertools
import random
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from linkage.models.conversions import Conversion
from linkage.settings import model_cache
from tests.helpers import copy_office, new_office, run, write_dump

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TREATMENTS = """
    Aspirin Metformin Warfarin Ibuprofen Lithium Insulin Heparin Morphine Ketamine Melatonin Prednisone Cisplatin
    Tamoxifen Rituximab Losartan Digoxin Lidocaine Naloxone Zinc Caffeine Yoga Acupuncture Massage Hypnosis
    Probiotics
""".split()
DISEASES = """
    Asthma Migraine Psoriasis Epilepsy Glaucoma Malaria Sepsis Gout Lupus Anemia Melanoma Cirrhosis Tinnitus
    Endometriosis Osteoporosis Schizophrenia Tuberculosis Pancreatitis Sarcoidosis Acne
""".split()
PEOPLE = ("Adults", "Women", "Veterans", "Athletes")


@pytest.fixture(scope="session", autouse=True)
def load_each_model_once():
    """Checking and loading a model takes most of a small run. Tests of damage use a cache of their own."""
    load, loaded = Conversion.load, {}

    def remembered(conversion, name, loader):
        if not conversion._folder.is_relative_to(shared_cache):
            return load(conversion, name, loader)
        key = conversion._folder, name
        if key not in loaded:
            loaded[key] = load(conversion, name, loader)
        return loaded[key]

    shared_cache = model_cache()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Conversion, "load", remembered)
        yield


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives a folder that the first worker to ask has filled."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def folder_of(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                (root / name).mkdir()
                fill(root / name)
        return root / name

    return folder_of


@pytest.fixture(scope="session")
def matched_demo(made_once, tmp_path_factory):
    """Shared, so only for tests that change nothing."""
    return copy_office(made_once("demo", lambda folder: new_office(folder).match()), tmp_path_factory.mktemp("own"))


@pytest.fixture
def office(matched_demo, tmp_path):
    return copy_office(matched_demo.folder, tmp_path)


@pytest.fixture(scope="session")
def crowd(made_once):
    """A workspace of 2,000 made-up studies, indexed with the small encoder, and each one's ID and parts."""
    parts = list(itertools.product(TREATMENTS, DISEASES, PEOPLE))
    random.Random(0).shuffle(parts)
    studies = {f"NCT97{13 * number:06}": each for number, each in enumerate(parts)}
    return made_once("crowd", lambda folder: index_crowd(folder, studies)), studies


def index_crowd(folder, studies):
    rows = [
        (n, f"{t} for {d} in {p}", f"A Randomized Trial of {t} in {p} With {d}") for n, (t, d, p) in studies.items()
    ]
    rows.append(("NCT97900001", "Weight Loss Surgery in Obese Adolescents", ""))
    dump = write_dump(
        folder / "dump",
        studies=[("nct_id", "brief_title", "official_title"), *rows],
        interventions=[("nct_id", "name"), *((n, each[0]) for n, each in studies.items())],
        conditions=[("nct_id", "name"), *((n, each[1]) for n, each in studies.items())],
    )
    run("ingest", "--aact", dump, "--workspace", folder / "workspace")
    run("index", "--workspace", folder / "workspace", "--encoder", SMALL_ENCODER)


@pytest.fixture
def crowded(crowd, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAL_LINK_ENCODER", SMALL_ENCODER)
    office = copy_office(crowd[0], tmp_path)
    office.studies = crowd[1]
    return office


@pytest.fixture
def wordnet():
    if not (folder := Path("/usr/share/wordnet")).exists():
        pytest.skip("WordNet is not installed.")
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def browse(browser):
    """Each page is another person's browser."""
    pages, faults = [], []

    def open_page(address, name=None):
        pages.append(page := browser.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url))
        page.goto(address)
        if name:
            page.fill("#name", name)
            page.keyboard.press("Enter")
            expect(page.locator("#row")).to_be_visible()
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
