"""Prints the tables. It runs in the environment that launch.py makes."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import footprint
import scaling
import speed
from builds import Builder, build_tool, on_all_cores
from catalogue import TRIVIAL
from contestants import PEERS, TRANSFORMER_PEERS, best_setting
from machine import Core, describe, on_one_core
from models import Model, prepare
from options import parse
from processes import note


def beside_peers(options: Namespace, models: list[Model], builder: Builder, core: Core, scratch: Path) -> Iterator[str]:
    trivial = prepare({TRIVIAL}, options.work, options.models)[TRIVIAL]
    if "speed" in options.tables:
        on_all_cores(builder.engine, models)
    if "footprint" in options.tables:
        on_all_cores(lambda model: builder.program(model, builder.project(model)), models)
    with on_one_core():
        settings, races = {}, []
        for model in models:
            note(f"Timing {model.name}")
            project = builder.project(model)
            settings[model] = [best_setting(peer, model, project, trivial, options.trials) for peer in PEERS]
            if "speed" in options.tables:
                races.append(speed.race(model, settings[model], trivial, builder, core, options.rounds))
        if races:
            yield speed.speed_report(races)
        if "footprint" in options.tables:
            yield footprint.report(settings, builder, scratch)


def transformers(options: Namespace, models: list[Model], builder: Builder, core: Core) -> str:
    trivial = prepare({TRIVIAL}, options.work, options.models)[TRIVIAL]
    on_all_cores(builder.engine, models)
    races = []
    with on_one_core():
        for model in models:
            note(f"Timing {model.name}")
            project = builder.project(model)
            settings = [best_setting(peer, model, project, trivial, options.trials) for peer in TRANSFORMER_PEERS]
            races.append(speed.race(model, settings, trivial, builder, core, options.rounds))
    return speed.transformers_report(races)


def sections(options: Namespace, scratch: Path) -> Iterator[str]:
    models = prepare(set().union(*options.tables.values()), options.work, options.models)
    chosen = {table: [models[name] for name in names] for table, names in options.tables.items()}
    builder = Builder(options.work, options.tool or build_tool(options.work), options.flags)
    core = Core(builder.peak())
    yield describe(core, builder)
    if compared := chosen.get("speed") or chosen.get("footprint"):
        yield from beside_peers(options, compared, builder, core, scratch / "footprint")
    if "transformers" in chosen:
        yield transformers(options, chosen["transformers"], builder, core)
    if "threads" in chosen:
        yield scaling.threads_report(chosen["threads"], builder, scratch / "threads", options.rounds, options.threads)
    if "pixels" in chosen:
        yield scaling.pixels_report(chosen["pixels"], builder, scratch / "pixels", options.rounds)


if __name__ == "__main__":
    arguments = parse()
    with tempfile.TemporaryDirectory(dir=arguments.work) as folder:
        for section in sections(arguments, Path(folder)):
            print(section, end="\n\n", flush=True)
