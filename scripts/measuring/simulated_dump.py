"""Growing a dump to any size, for timing only. The added studies are simulated, and no registry holds them."""

import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from linkage.registries.dump import Dump
from linkage.registries.tables import TABLES
from linkage.storage.database import literal, read_only, scratch, value
from linkage.storage.files import replacing

_SQL = Path(__file__).parent / "sql"
# What differs in a copy of a study, and in a study that has changed overnight.
_ALTERED = {
    "studies": {
        "brief_title": "spliced(brief_title, other_title, copy) || if(changed, ' and ' || other_title[-25:], '')",
        "official_title": "spliced(official_title, other_title, copy)",
        "acronym": "CASE WHEN copy = 0 THEN acronym ELSE reverse(acronym) || copy END",
        "overall_status": "CASE WHEN changed THEN 'SUSPENDED' ELSE overall_status END",
    },
    "id_information": {"id_value": "CASE WHEN copy = 0 THEN id_value ELSE 'SIM' || copy || reverse(id_value) END"},
}


def grow(source: Path, target: Path, studies: int, changed_share: float = 0) -> None:
    """Real studies come first. A copy keeps its original's long text, and takes half its title from another study."""
    target.mkdir(parents=True)
    (target / "README").write_text("Simulated studies, made to measure speed. They are not registry records.\n")
    with (
        scratch() as connection,
        tempfile.TemporaryDirectory(dir=target) as folder,
        Dump(source) as dump,
        dump.staged(connection, Path(folder)),
    ):
        connection.execute((_SQL / "spliced.sql").read_text())
        real = value(connection, "SELECT count(*) FROM staged_studies")
        connection.execute(
            (_SQL / "copies.sql").read_text(), {"studies": studies, "real": real, "changed": changed_share}
        )
        for name, table in TABLES.items():
            altered = {"nct_id": "new_id"} | _ALTERED.get(name, {})
            columns = ", ".join(f"{altered.get(column, column)} AS {column}" for column in table.columns)
            connection.execute(
                f"""COPY (SELECT {columns} FROM staged_{name} JOIN copies USING (nct_id))
                TO {literal(target / f"{name}.txt")} (FORMAT csv, DELIMITER '|')"""
            )


def write_json_zip(registry: Path, target: Path) -> None:
    """A registry's studies as ClinicalTrials.gov's bulk download has them: a file for each."""
    with (
        read_only(registry) as connection,
        replacing(target) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as files,
    ):
        studies = connection.execute((_SQL / "as_json.sql").read_text())
        while some := studies.fetchmany(2_000):
            for nct_id, content in some:
                files.writestr(f"{nct_id}.json", content)


def read_once(source: Path) -> None:
    """The least that any ingest must do: DuckDB parses every cell that is kept."""
    with (
        scratch() as connection,
        tempfile.TemporaryDirectory() as folder,
        Dump(source) as dump,
        dump.staged(connection, Path(folder)),
    ):
        for name in TABLES:
            connection.execute(f"SELECT max(strlen(COLUMNS(*))) FROM staged_{name}").fetchall()
