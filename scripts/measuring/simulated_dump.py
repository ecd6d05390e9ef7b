"""Growing a dump to any size, for timing only. The added studies are simulated, and no registry holds them."""

import tempfile
from pathlib import Path

from linkage.registries.dump import Dump
from linkage.registries.tables import TABLES
from linkage.storage.database import literal, scratch, value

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
