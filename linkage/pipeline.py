"""The way of a record: read, find candidates, weigh the evidence, decide, publish."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from linkage.candidates.semantic import SemanticIndex
from linkage.records.reader import ReadOptions, read_list
from linkage.registry.build import ingest
from linkage.registry.reader import Registry
from linkage.results import guards
from linkage.results.output import check_output, links_frame, write_frame
from linkage.results.publish import Run, publish_run
from linkage.results.reuse import rejections, unchanged_keys, work_keys
from linkage.results.store import reading
from linkage.results.summary import summarise
from linkage.scoring.close_reading import Readers
from linkage.scoring.matcher import Matcher, with_spelling_corrected
from linkage.scoring.model import DecisionModel, check_target_precision
from linkage.settings import DEFAULT_KEEP_RUNS, DEFAULT_TARGET_PRECISION, Models, default_workspace
from linkage.weights import DECISION_MODEL
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatchResult:
    """`links` has one row for each input record. `summary` is what `match --summary` writes as JSON."""

    links: pl.DataFrame
    summary: dict[str, Any] = field(repr=False)


def match(
    source: str | Path | pl.DataFrame,
    *,
    aact: str | Path | None = None,
    output: str | Path | None = None,
    workspace: str | Path | None = None,
    list_name: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    day_first: bool | None = None,
    target_precision: float = DEFAULT_TARGET_PRECISION,
    site: str | None = None,
    max_registry_age: int | None = None,
    allow_shrink: bool = False,
    keep_runs: int = DEFAULT_KEEP_RUNS,
    models: Models | None = None,
) -> MatchResult:
    """Do what `trial-link match` does. Expected failures raise a `TrialLinkError`."""
    started_at, started = datetime.now(UTC).replace(tzinfo=None, microsecond=0), time.monotonic()
    source, models = source if isinstance(source, pl.DataFrame) else Path(source), models or Models()
    file_name = source.name if isinstance(source, Path) else None
    name = list_name or Path(file_name or "list").stem
    check_target_precision(target_precision)
    if output:
        check_output(Path(output), source)
    listing = read_list(source, ReadOptions(encoding=encoding, sheet=sheet, columns=columns or {}, day_first=day_first))
    log.info("Read %s rows (%s). Columns: %s", f"{len(listing.records):,}", listing.form, listing.describe_mapping())

    space = Workspace(workspace or default_workspace(), create=bool(aact))
    with space.lock("job"):
        guards.check_list(space, name, listing.records, allow_shrink=allow_shrink)
        if aact:
            ingest(space, Path(aact), allow_shrink=allow_shrink)
        with Registry(space) as registry:
            guards.refuse_old_registry(registry.snapshot, max_registry_age)
            model = DecisionModel.load(space.decision_model if space.decision_model.exists() else DECISION_MODEL)
            readers = Readers(models, space.score_cache)
            index = SemanticIndex(space, registry, readers.encoder.model)
            index.fill_small_gap()
            coverage = index.coverage
            advice = "" if coverage == 1 else " `trial-link index` adds the rest."
            log.info("The semantic index covers %d%% of the registry.%s", int(100 * coverage), advice)

            records = with_spelling_corrected(listing.records, registry, " + ".join(listing.mapping["title"]))
            rejected = rejections(space, name, records)
            keys = work_keys(
                records,
                rejected,
                (registry.snapshot.fingerprint, index.version, readers.identity, model.identity, site),
            )
            unchanged = unchanged_keys(space, name, keys)
            fresh = [record for record in records if record.key not in unchanged]
            found = Matcher(registry, readers, index).candidates(fresh, model, site=site, rejected=rejected)

            thresholds = model.thresholds(target_precision, registry.snapshot.studies)
            facts = {
                "started_at": started_at, "seconds": round(time.monotonic() - started, 1), "input_file": file_name,
                "records": len(records), "records_scored": len(fresh), "semantic_coverage": coverage,
                "registry_date": registry.snapshot.snapshot_date, "registry_studies": registry.snapshot.studies,
                "target_precision": target_precision, "encoder": models.encoder, "version": version("trial-link"),
                "decision_model": "trained" if space.decision_model.exists() else "shipped",
                **{f"{kind}_threshold": threshold for kind, threshold in vars(thresholds).items()},
            }  # fmt: skip
            candidates = {record.key: each for record, each in zip(fresh, found, strict=True)}
            run = Run(
                list_name=name,
                listing=replace(listing, records=records),
                work_keys=keys,
                candidates=candidates,
                facts=facts,
            )
            publish_run(space, registry, run, max(1, keep_runs))
        with reading(space) as results:
            result = MatchResult(links_frame(results, name), summarise(results, name))
        if output:
            write_frame(result.links, Path(output))
    return result
